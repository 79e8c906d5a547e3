package dev.txqueue.internal.loop;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets something happen so many times in each period. */
public final class Quota {

    private final int times;
    private final long period;
    private final AtomicInteger left = new AtomicInteger();
    private volatile long refillAt = System.nanoTime();

    public Quota(int times, Duration period) {
        this.times = times;
        this.period = period.toNanos();
    }

    public boolean take() {
        long now = System.nanoTime();
        if (now - refillAt >= 0) {
            refillAt = now + period;
            left.set(times);
        }
        return left.get() > 0 && left.getAndDecrement() > 0;
    }
}
