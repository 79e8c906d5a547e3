package dev.txqueue.internal.message;

/** A place in one tier of a queue. Tiers 0 to 2 are the priorities. */
public record Position(long dueAt, long id) implements Comparable<Position> {

    public static final int SUSPECTS = 3;
    public static final int NUDGES = 4;
    public static final int TIERS = 5;

    /** Before every message. */
    public static final Position HEAD = new Position(0, 0);

    public static Position of(MessageRow message) {
        return new Position(message.dueAt(), message.id());
    }

    @Override
    public int compareTo(Position other) {
        return dueAt != other.dueAt ? Long.compare(dueAt, other.dueAt) : Long.compare(id, other.id);
    }
}
