package dev.txqueue.internal.receive;

import dev.txqueue.Lease;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The polls that wait for one queue, and when to look at it. {@link LongPolls} guards it. */
final class WaitingLine {

    static final long NEVER = Long.MAX_VALUE;

    private static final long SOON = TimeUnit.MILLISECONDS.toNanos(50);

    /**
     * One request that waits.
     *
     * @param endsAt when its wait is over, on this JVM's timer
     * @param end completes when it is to wait no longer
     */
    record Poll(
            int max,
            Duration leaseDuration,
            long endsAt,
            CompletableFuture<Boolean> end,
            CompletableFuture<List<Lease>> answer) {}

    final String queue;

    /** The newest comes first, since its client is the likeliest to be still there. */
    final Deque<Poll> polls = new ArrayDeque<>();

    /** The poll for which a lease is being taken. It must hear the outcome, even if its time runs out meanwhile. */
    @Nullable
    Poll served;

    /** When something may be due, on the database's clock. */
    long dueAt = NEVER;

    /** When to ask the database what the wake-ups have missed, on this JVM's timer. */
    long sweepAt = System.nanoTime();

    private long sweptAt;
    private long interval = SOON;

    WaitingLine(String queue) {
        this.queue = queue;
    }

    void expect(long time) {
        dueAt = Math.min(dueAt, time);
    }

    /** Sweeps fall on multiples of their interval, so that idle lines share one. */
    void swept(long now, long longestInterval) {
        sweptAt = now;
        interval = Math.min(2 * interval, longestInterval);
        sweepAt = (Math.floorDiv(System.nanoTime(), interval) + 1) * interval;
    }

    /** Takes the first poll for a lease. What was due before the last sweep, as in a paused queue, is no news. */
    Poll serve() {
        if (dueAt > sweptAt) {
            sweepSoon();
        }
        dueAt = NEVER;
        served = polls.element();
        return served;
    }

    void sweepSoon() {
        interval = SOON / 2;
        sweepAt = System.nanoTime() + Math.min(SOON, sweepAt - System.nanoTime());
    }
}
