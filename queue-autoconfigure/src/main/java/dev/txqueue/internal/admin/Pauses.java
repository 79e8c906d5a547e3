package dev.txqueue.internal.admin;

import dev.txqueue.LimitedGroup;
import dev.txqueue.Limits;
import dev.txqueue.MessagePage;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.lease.GroupLimits;
import dev.txqueue.internal.store.lease.Throttle;
import java.time.Duration;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Holds back queues and groups. Each pause is given as its end, from the database's time. */
public final class Pauses {

    static final LongUnaryOperator UNTIL_RESUMED = now -> Long.MAX_VALUE;
    static final LongUnaryOperator OVER = now -> 0;

    private final Sessions sessions;
    private final Throttle throttle;
    private final GroupLimits groupLimits;

    public Pauses(Sessions sessions, Throttle throttle, GroupLimits groupLimits) {
        this.sessions = sessions;
        this.throttle = throttle;
        this.groupLimits = groupLimits;
    }

    static LongUnaryOperator lasting(Duration duration) {
        long micros = Micros.of(Limits.positiveDuration("duration", duration));
        return now -> now + micros;
    }

    void ofQueue(String queue, LongUnaryOperator end) {
        Checks.queue(queue);
        sessions.change(session -> throttle.pauseUntil(session, queue, end.applyAsLong(session.now())));
    }

    void ofGroup(String queue, String group, LongUnaryOperator end) {
        Checks.queue(queue);
        Limits.key("group", group);
        sessions.change(session -> groupLimits.pauseUntil(session, queue, group, end.applyAsLong(session.now())));
    }

    List<LimitedGroup> limitedGroups(String queue, @Nullable String after, int limit) {
        Checks.queue(queue);
        Checks.limit(limit, MessagePage.LONGEST);
        String from = after == null ? "" : Limits.key("after", after);
        return sessions.transact(session -> groupLimits.list(session, queue, from, limit).stream()
                .map(it -> shown(queue, it, session.now()))
                .toList());
    }

    private static LimitedGroup shown(String queue, GroupLimits.Limit limit, long now) {
        boolean paused = limit.pausedUntil() > now;
        return new LimitedGroup(
                queue,
                limit.group(),
                paused,
                paused && limit.pausedUntil() != Long.MAX_VALUE ? Micros.toInstant(limit.pausedUntil()) : null,
                limit.rateSpent() > now ? Micros.toInstant(limit.rateSpent()) : null);
    }
}
