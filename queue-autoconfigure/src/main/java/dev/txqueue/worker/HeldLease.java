package dev.txqueue.worker;

import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One lease of this node, and the jobs under it whose outcome is not yet in the database. */
final class HeldLease {

    private final long token;
    private final long duration;
    private final ClockReading clock;
    private final Set<Job> jobs = new HashSet<>();
    private volatile long renewedAt;

    HeldLease(long token, Duration duration, ClockReading clock) {
        this.token = token;
        this.duration = duration.toNanos();
        this.clock = clock;
        this.renewedAt = clock.nanos();
    }

    long token() {
        return token;
    }

    ClockReading clock() {
        return clock;
    }

    /** @param askedAt when the renewal left this node */
    void renewed(long askedAt) {
        renewedAt = askedAt;
    }

    boolean needsRenewal(long nanoTime) {
        return nanoTime - renewedAt > duration / 3;
    }

    /** Whether another node may have taken the messages by now. */
    boolean mayHaveRunOut(long nanoTime) {
        return nanoTime - renewedAt > duration;
    }

    synchronized void add(Collection<Job> more) {
        jobs.addAll(more);
    }

    /** Returns whether that was the last job. */
    synchronized boolean remove(Job job) {
        jobs.remove(job);
        return jobs.isEmpty();
    }

    synchronized List<Job> jobs() {
        return List.copyOf(jobs);
    }
}
