package dev.txqueue.worker;

import java.util.concurrent.TimeUnit;

/**
 * The database's clock, paired with this JVM's timer as the question left. Estimates therefore run a little ahead,
 * which errs on the safe side for leases and ttls. They only choose when to ask: the database decides.
 */
record ClockReading(long micros, long nanos) {

    long now() {
        return at(System.nanoTime());
    }

    long at(long nanoTime) {
        return micros + (nanoTime - nanos) / 1000;
    }

    long nanosUntil(long time) {
        return TimeUnit.MICROSECONDS.toNanos(time - now());
    }
}
