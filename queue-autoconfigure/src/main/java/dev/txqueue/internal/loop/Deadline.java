package dev.txqueue.internal.loop;

import java.util.concurrent.atomic.AtomicLong;

/** A time that any thread can bring forward. */
public final class Deadline {

    private static final long NONE = Long.MAX_VALUE;

    private final long origin = System.nanoTime();
    private final AtomicLong at = new AtomicLong(NONE);

    /** Makes it at most this far away, and returns whether that moved it. */
    public boolean within(long nanos) {
        long wanted = System.nanoTime() - origin + nanos;
        return wanted < at.get() && wanted < at.getAndAccumulate(wanted, Math::min);
    }

    public long nanosLeft() {
        long time = at.get();
        return time == NONE ? Loop.UNTIL_WOKEN : time - (System.nanoTime() - origin);
    }

    public void clear() {
        at.set(NONE);
    }
}
