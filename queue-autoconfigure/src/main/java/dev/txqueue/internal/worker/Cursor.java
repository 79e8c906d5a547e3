package dev.txqueue.internal.worker;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leasing;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * Where in a queue to look next, and when. It is only a hint: transactions commit late, so messages appear behind it.
 * Wake-ups move it back, and the sweeper finds whatever they miss.
 */
public final class Cursor {

    static final long NEVER = Long.MAX_VALUE;

    /** A tier that has run dry is next read from this far back, which catches most late commits without a wake-up. */
    private static final long OVERLAP = Micros.of(Duration.ofMillis(100));

    private static final Position END = new Position(NEVER, 0);

    private final Position[] after = new Position[Position.TIERS];
    private final Position[] rewinds = new Position[Position.TIERS];
    private long dueAt = NEVER;
    private long suspectDueAt = NEVER;
    private long takenDueAt;

    public Cursor(Position start) {
        Arrays.fill(after, start);
        Arrays.fill(rewinds, END);
    }

    /** One that reads nothing until a wake-up or a sweep says where. */
    static Cursor unplaced() {
        return new Cursor(END);
    }

    /** Something may be due at this time, in any tier. Returns whether that is sooner than was known. */
    synchronized boolean wake(long time) {
        for (int tier = 0; tier < Position.TIERS; tier++) {
            rewind(tier, new Position(time, 0));
        }
        return expect(time);
    }

    /** Something may be due at this time, ahead of the cursor. */
    synchronized boolean expect(long time) {
        boolean sooner = time < dueAt;
        dueAt = Math.min(dueAt, time);
        return sooner;
    }

    synchronized void found(Leasing.Head head) {
        Position position = head.position();
        rewind(head.tier(), new Position(position.dueAt(), position.id() - 1));
        if (head.tier() == Position.SUSPECTS) {
            suspectDueAt = position.dueAt();
        } else {
            expect(position.dueAt());
        }
    }

    synchronized long dueAt(boolean withSuspects) {
        return withSuspects ? Math.min(dueAt, suspectDueAt) : dueAt;
    }

    synchronized boolean hasSuspect(long now) {
        return suspectDueAt <= now;
    }

    /** The positions for a lease that is about to be asked for. Wake-ups from here on count towards the next. */
    public synchronized List<Position> take() {
        for (int tier = 0; tier < Position.TIERS; tier++) {
            after[tier] = min(after[tier], rewinds[tier]);
            rewinds[tier] = END;
        }
        takenDueAt = dueAt;
        dueAt = NEVER;
        return List.of(after);
    }

    /** Moves past what a lease returned, and past the tiers that it emptied. */
    public synchronized void advance(Leasing.Grant grant, long now) {
        boolean gotSuspect = false;
        int lastTier = 0;
        for (StoredMessage message : grant.messages()) {
            after[message.tier()] = max(after[message.tier()], Position.of(message));
            gotSuspect |= message.isSuspect();
            lastTier = message.isSuspect() ? lastTier : message.tier();
        }
        Position recent = new Position(now - OVERLAP, 0);
        boolean full = grant.isFull();
        for (int tier = 0; tier < (full ? lastTier : Position.SUSPECTS); tier++) {
            after[tier] = max(after[tier], recent);
        }
        boolean moreNudges = grant.hasMoreNudges();
        after[Position.NUDGES] = max(
                after[Position.NUDGES],
                moreNudges ? new Position(grant.unblocked().reached(), 0) : recent);

        if (grant.request().withSuspect() && !gotSuspect && grant.leftSize() == 0) {
            suspectDueAt = NEVER;
        }
        if (full || moreNudges) {
            expect(now);
        } else if (takenDueAt > now) {
            expect(takenDueAt);
        }
    }

    private void rewind(int tier, Position to) {
        rewinds[tier] = min(rewinds[tier], to);
    }

    private static Position min(Position a, Position b) {
        return a.compareTo(b) <= 0 ? a : b;
    }

    private static Position max(Position a, Position b) {
        return a.compareTo(b) >= 0 ? a : b;
    }
}
