package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.ClockReading;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.Deadline;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.store.Cancellations;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.schedule.ScheduleNotes;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The fallback behind every wake-up. It reads each queue from its head, so it finds what lies behind a cursor, and it
 * puts back what dead nodes held. It runs often while messages flow, and backs off to the poll interval when idle.
 */
final class Sweeper {

    private static final long SOON = TimeUnit.MILLISECONDS.toNanos(50);
    /** An old snapshot makes sweeps ever dearer, so they get one part in this many of the time. */
    private static final int TIME_SHARE = 40;
    /** Sweeps that are cheaper than this are never put off beyond the poll interval. */
    private static final long CHEAP = TimeUnit.MILLISECONDS.toNanos(25);

    private static final int EXPIRED_AT_ONCE = 500;

    final Loop loop;

    private final Sessions unwatched;
    private final Sessions sessions;
    private final Leasing leasing;
    private final Leases leases;
    private final Cancellations cancellations;
    private final Poller poller;
    private final Wakeups wakeups;
    private final long pollInterval;
    private final Deadline due = new Deadline();
    private long sweptAt = System.nanoTime();
    private long interval;
    private long lastCost;
    private boolean failed;
    private boolean expiring;
    private long lookAt;
    private long affordableAt = System.nanoTime();

    Sweeper(
            Sessions worker,
            Leasing leasing,
            Leases leases,
            Cancellations cancellations,
            Poller poller,
            Wakeups wakeups,
            SpareConnection connection,
            Duration pollInterval) {
        this.loop = new Loop("sweeper", () -> connection.keepFor(this::tick));
        this.unwatched = worker;
        this.sessions = leases.grace().watching(worker);
        this.leasing = leasing;
        this.leases = leases;
        this.cancellations = cancellations;
        this.poller = poller;
        this.wakeups = wakeups;
        this.pollInterval = pollInterval.toNanos();
        due.within(0);
    }

    /** Something is going on, and there may be more behind it. */
    void sweepSoon() {
        if (due.within(SOON)) {
            loop.wake();
        }
    }

    /** Stale messages go batch after batch, without a sweep for each: one that has to pass over them is dear. */
    private long tick() {
        if (expiring) {
            expire();
            if (expiring && System.nanoTime() - lookAt < 0) {
                return 0;
            }
        }
        long wait = sweepIfDue();
        lookAt = System.nanoTime() + wait;
        return expiring ? 0 : wait;
    }

    private long sweepIfDue() {
        if (due.nanosLeft() > 0) {
            return due.nanosLeft();
        }
        long untilAffordable = affordableAt - System.nanoTime();
        if (untilAffordable > 0) {
            if (lastCost > CHEAP) {
                poller.pollAll();
                reclaim();
            }
            return Math.min(untilAffordable, pollInterval);
        }
        boolean idle = System.nanoTime() - sweptAt >= interval;
        due.clear();
        try {
            sweep();
        } catch (RuntimeException e) {
            failed = true;
            due.within(0);
            throw e;
        }
        sweptAt = System.nanoTime();
        interval = Math.min(pollInterval, idle ? Math.max(2 * interval, 2 * SOON) : 2 * SOON);
        due.within(interval);
        return due.nanosLeft();
    }

    private void sweep() {
        Duration deadline = Sessions.DEADLINE.plusNanos(4 * lastCost);
        Leasing.Sweep sweep = sessions.within(deadline).call(this::look);
        // After an outage, the grace begins with the first reclaim that the database accepts.
        if (sweep.hasExpiredLease() || leases.grace().isAway()) {
            reclaim();
        }
        expiring |= sweep.hasStaleMessage();
    }

    private Leasing.Sweep look(Session session) {
        long askedAt = System.nanoTime();
        long previousCost = failed ? 0 : lastCost;
        failed = false;
        Leasing.Sweep sweep;
        try {
            sweep = leasing.sweep(session, poller.queueNames());
        } finally {
            lastCost = Math.min(System.nanoTime() - askedAt, TimeUnit.MINUTES.toNanos(1));
        }
        // One slow sweep is more likely a pause or a cold start than an old snapshot.
        long cost = Math.min(lastCost, previousCost);
        affordableAt =
                System.nanoTime() + (cost > CHEAP ? cost * TIME_SHARE : Math.min(cost * TIME_SHARE, pollInterval));
        poller.found(sweep.heads(), new ClockReading(sweep.now(), askedAt));
        if (sweep.scheduleDueAt() != 0) {
            // One that is overdue is announced afresh, since the scheduler may know its time but have a slower clock.
            wakeups.wakeHere(ScheduleNotes.WAKEUP, sweep.scheduleDueAt() <= sweep.now() ? 0 : sweep.scheduleDueAt());
        }
        return sweep;
    }

    private void reclaim() {
        if (sessions.transact(leases::reclaimExpired) > 0) {
            due.within(0);
        }
    }

    private void expire() {
        // A batch that keeps failing must not keep the sweeps from running.
        expiring = false;
        expiring =
                unwatched.transact(session -> cancellations.expireWaiting(session, EXPIRED_AT_ONCE)) == EXPIRED_AT_ONCE;
        if (!expiring) {
            // The last sweep's cost was that of passing over them.
            affordableAt = Math.min(affordableAt, System.nanoTime() + lastCost);
        }
    }
}
