package dev.txqueue.internal.worker;

/**
 * How many messages to hold beyond those that free workers can start. It is what the workers get through in a short
 * while, by measured handler time, so a queue of slow messages holds none.
 */
public final class Prefetch {

    public static final int MAX_LEASE = 1000;

    private static final int MOST = 2 * MAX_LEASE;

    private final int slots;
    private final long window;
    private long sampledNanos;
    private int sampledMessages;
    private double nanosPerMessage;
    private int size;

    /** @param window the short while, in nanoseconds */
    Prefetch(int slots, long window) {
        this.slots = slots;
        this.window = window;
    }

    int size() {
        return size;
    }

    /** How long one worker is likely to take. Nothing is quick until it has been measured. */
    double nanosFor(int messages) {
        return nanosPerMessage == 0 ? Double.POSITIVE_INFINITY : messages * nanosPerMessage;
    }

    void record(int messages, long nanos) {
        sampledMessages += messages;
        sampledNanos += nanos;
    }

    /** Takes in what was recorded since the last lease. It grows only by as much as has been seen to finish. */
    void resize() {
        if (sampledMessages > 0) {
            double latest = (double) sampledNanos / sampledMessages;
            nanosPerMessage = nanosPerMessage == 0 ? latest : (nanosPerMessage + latest) / 2;
            double fits = slots * (double) window / Math.max(1, nanosPerMessage);
            size = (int) Math.min(fits, Math.min(MOST, (double) size + sampledMessages));
            sampledMessages = 0;
            sampledNanos = 0;
        }
    }

    /** The guess was too high: messages had to be handed back. */
    void reset() {
        size = 0;
        sampledMessages = 0;
        sampledNanos = 0;
    }
}
