package dev.txqueue.internal.schedule;

import static dev.txqueue.internal.store.schedule.Timing.NEVER;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.Tick;
import dev.txqueue.internal.store.schedule.Schedule;
import dev.txqueue.internal.store.schedule.ScheduleState;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** One look at a locked schedule. It decides whether a tick is due, and when to look again. */
final class Visit {

    /** How soon what hangs on something else is looked at again. A note normally comes first. */
    private static final long LATER = Micros.of(Duration.ofSeconds(30));

    private static final long SOON = Micros.of(Duration.ofSeconds(1));

    /** How long a schedule's row outlives it. */
    private static final long KEPT_FOR = ListenerSchedules.LAPSES_AFTER;

    final Schedule schedule;
    final ScheduleState stored;

    /** The messages of its last run that still wait or run. */
    final List<MessageRow> unfinished;

    private final long now;
    private final boolean live;
    private long nextAt;
    private boolean awaitsEnd;
    private boolean hearsOfEnd;
    private long ranAt;
    private List<Long> runIds;

    Visit(Schedule schedule, ScheduleState stored, List<MessageRow> unfinished, long now) {
        this.schedule = schedule;
        this.stored = stored;
        this.unfinished = unfinished;
        this.now = now;
        this.live = !schedule.removed() && schedule.timing().isReadable();
        this.nextAt = live ? schedule.nextAt(stored) : NEVER;
        this.ranAt = stored.ranAt();
        this.runIds = stored.runIds();
        boolean wasAwaited = stored.awaitsEnd() && stored.countsFrom() == schedule.changedAt();
        this.awaitsEnd = live && schedule.timing().isFixedDelay() && (wasAwaited || !unfinished.isEmpty());
        this.hearsOfEnd = unfinished.stream().map(Tick::of).allMatch(tick -> tick != null && tick.awaitedBy() != 0);
    }

    boolean isUnreadable() {
        return !live && !schedule.removed();
    }

    /** Whether it is a fixed delay that must be told when its run {@link #ended}. */
    boolean hasEnded() {
        return awaitsEnd && unfinished.isEmpty();
    }

    void ended(long time) {
        awaitsEnd = false;
        nextAt = Math.max(nextAt, schedule.timing().next(time, time));
    }

    boolean isDue() {
        return nextAt <= now && !awaitsEnd && !schedule.paused();
    }

    /** Whether it has been due and unconfirmed for so long that no node can be sending its ticks. */
    boolean isLongOverdue() {
        return isDue() && now - nextAt >= LATER && now - schedule.declaredAt() >= ListenerSchedules.LAPSES_AFTER;
    }

    /** Moves past the tick that is due, and all that were missed since. Returns its time. */
    long takeTick() {
        long tick = nextAt;
        nextAt = schedule.timing().isFixedDelay() ? tick : schedule.timing().next(tick, now);
        return tick;
    }

    /** @param deadAtOnce whether it went to a topic with no subscriber, so that no end will be announced */
    void sent(List<Long> ids, boolean deadAtOnce) {
        ranAt = now;
        runIds = Stream.concat(ids.stream(), unfinished.stream().map(MessageRow::id))
                .toList();
        awaitsEnd = live && schedule.timing().isFixedDelay();
        hearsOfEnd = true;
        if (awaitsEnd && deadAtOnce) {
            ended(now);
        }
    }

    /** Whether its rows can go. */
    boolean isOver() {
        return nextAt == NEVER && !isUnreadable() && unfinished.isEmpty() && keptUntil() <= now;
    }

    ScheduleState state() {
        return state(visitAt());
    }

    /** For one that no node declares, which must not keep every node busy. A node that declares it adds a note. */
    ScheduleState setAside(boolean forGood) {
        return state(forGood ? NEVER : now + LATER);
    }

    private ScheduleState state(long visitAt) {
        return isUnreadable()
                ? new ScheduleState(
                        stored.countsFrom(), stored.nextAt(), now + LATER, stored.awaitsEnd(), ranAt, runIds)
                : new ScheduleState(schedule.changedAt(), nextAt, visitAt, awaitsEnd, ranAt, runIds);
    }

    private long visitAt() {
        if (awaitsEnd) {
            return now + (hearsOfEnd ? LATER : SOON);
        } else if (nextAt == NEVER) {
            return Math.max(keptUntil(), now + LATER);
        }
        return schedule.paused() ? NEVER : nextAt;
    }

    /** Until its end has passed, declaring a finished schedule again must not start it anew. */
    private long keptUntil() {
        Long until = schedule.timing().until();
        long endedAt = schedule.removed() || until == null ? schedule.changedAt() : until;
        return Math.max(endedAt, schedule.declaredAt()) + KEPT_FOR;
    }
}
