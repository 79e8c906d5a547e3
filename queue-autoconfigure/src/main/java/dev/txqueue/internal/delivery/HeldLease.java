package dev.txqueue.internal.delivery;

import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One lease of this node, and the messages under it whose outcome is not yet in the database. */
public final class HeldLease {

    private final long token;
    private final long duration;
    private final ClockReading clock;
    private final Set<LeasedMessage> messages = new HashSet<>();
    private volatile long renewedAt;

    public HeldLease(long token, Duration duration, ClockReading clock) {
        this.token = token;
        this.duration = duration.toNanos();
        this.clock = clock;
        this.renewedAt = clock.nanos();
    }

    public long token() {
        return token;
    }

    public ClockReading clock() {
        return clock;
    }

    /** @param askedAt when the renewal left this node */
    public void renewed(long askedAt) {
        renewedAt = askedAt;
    }

    public boolean needsRenewal(long nanoTime) {
        return nanoTime - renewedAt > duration / 3;
    }

    /** Whether another node may have taken the messages by now. */
    public boolean mayHaveRunOut(long nanoTime) {
        return nanoTime - renewedAt > duration;
    }

    public synchronized void add(Collection<LeasedMessage> more) {
        messages.addAll(more);
    }

    /** Returns whether that was the last message. */
    public synchronized boolean remove(LeasedMessage leased) {
        messages.remove(leased);
        return messages.isEmpty();
    }

    public synchronized List<LeasedMessage> messages() {
        return List.copyOf(messages);
    }
}
