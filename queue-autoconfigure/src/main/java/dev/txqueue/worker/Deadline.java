package dev.txqueue.worker;

import dev.txqueue.loop.Loop;
import java.util.concurrent.atomic.AtomicLong;

/** A time that any thread can bring forward. */
final class Deadline {

    private static final long NONE = Long.MAX_VALUE;

    private final long origin = System.nanoTime();
    private final AtomicLong at = new AtomicLong(NONE);

    /** Makes it at most this far away, and returns whether that moved it. */
    boolean within(long nanos) {
        long wanted = System.nanoTime() - origin + nanos;
        return wanted < at.get() && wanted < at.getAndAccumulate(wanted, Math::min);
    }

    long nanosLeft() {
        long time = at.get();
        return time == NONE ? Loop.UNTIL_WOKEN : time - (System.nanoTime() - origin);
    }

    void clear() {
        at.set(NONE);
    }
}
