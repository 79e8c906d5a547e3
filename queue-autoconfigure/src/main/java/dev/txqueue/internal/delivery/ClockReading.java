package dev.txqueue.internal.delivery;

import java.util.concurrent.TimeUnit;

/**
 * The database's clock, paired with this JVM's timer as the question left. Estimates therefore run a little ahead,
 * which errs on the safe side for leases and ttls. They only choose when to ask: the database decides.
 */
public record ClockReading(long micros, long nanos) {

    public long now() {
        return at(System.nanoTime());
    }

    long at(long nanoTime) {
        return micros + (nanoTime - nanos) / 1000;
    }

    public long nanosUntil(long time) {
        return TimeUnit.MICROSECONDS.toNanos(time - now());
    }
}
