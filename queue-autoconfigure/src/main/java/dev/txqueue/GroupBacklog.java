package dev.txqueue;

/**
 * A group whose messages wait for their turn.
 *
 * @param waiting leaves out those that are ready or running
 * @param capped whether it may have more, because only the queue's oldest and newest {@link #CAP} were counted
 */
public record GroupBacklog(String queue, String group, long waiting, boolean capped) {

    /** How many waiting messages are read from each end of the queue. */
    public static final int CAP = 10_000;
}
