package dev.txqueue.internal.store.lease;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Lane;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.policy.RateLimit;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Nudges;
import dev.txqueue.internal.store.Transitions;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Pauses and rates of single groups. They decide how many of a group's messages are unblocked, so a group that is held
 * back is not in the index that workers lease from. A nudge waits for the time at which it may go on.
 */
public final class GroupLimits {

    /** @param rateSpent the time up to which the group's rate has been spent */
    public record Limit(String group, long pausedUntil, long rateSpent) {}

    private static final long LONG_WAIT = Micros.of(Duration.ofMinutes(1));

    private final Unblocking database;
    private final Transitions transitions;

    public GroupLimits(Unblocking database, Transitions transitions) {
        this.database = database;
        this.transitions = transitions;
    }

    /** Holds a group back on every node until this time, which may have passed. Its running deliveries finish. */
    public void pauseUntil(Session session, String queue, String group, long until) {
        Throttle.lock(session, queue);
        database.lock(session, queue);
        save(
                session,
                queue,
                new Limit(
                        group,
                        until,
                        read(session, queue, List.of(group)).get(0).rateSpent()));
        if (until > session.now()) {
            for (long id : session.sql("ready-in-group")
                    .with("queue", queue)
                    .with("group", group)
                    .longs()) {
                MessageRows.lock(session, id)
                        .filter(row ->
                                row.state() == State.WAITING && row.queue().equals(queue))
                        .ifPresent(row -> transitions.block(session, row));
            }
        }
        if (until != Long.MAX_VALUE) {
            Nudges.add(session, Lane.ofGroup(queue, group), Math.max(until, session.now()));
        }
    }

    /** The queue's groups that are paused or have spent permits, by name, after this one. */
    public List<Limit> list(Session session, String queue, String after, int limit) {
        return session.sql("limited-groups")
                .with("queue", queue)
                .with("after", after)
                .with("now", session.now())
                .with("limit", limit)
                .list(GroupLimits::limit);
    }

    /** Has the groups that wait long for a permit looked at again, in case their rate has been raised since. */
    public void recheckSlowGroups(Session session) {
        session.sql("slow-groups")
                .with("after", session.now() + LONG_WAIT)
                .list(row -> Lane.ofGroup(row.getString(1), row.getString(2)))
                .forEach(lane -> Nudges.add(session, lane, session.now()));
    }

    /** Returns the permit of a message that never started, unless a later lease has taken the next one. */
    void refund(Session session, String queue, String group, RateLimit rate, long leasedAt) {
        Limit limit = read(session, queue, List.of(group)).get(0);
        if (limit.rateSpent() <= leasedAt + rate.burstMicros() + rate.cost(1)) {
            spend(session, queue, limit, limit.rateSpent() - rate.cost(1), rate);
        }
    }

    /** The blocked messages that these groups may unblock now. Call it under the queue's lock. */
    List<Long> nextInGroups(Session session, Leasing.Request request, List<String> groups) {
        RateLimit rate = request.policy().groupRateLimit();
        long now = session.now();
        Map<String, Integer> permits = new LinkedHashMap<>();
        for (Limit limit : read(session, request.queue(), groups)) {
            long available = rate == null ? Integer.MAX_VALUE : rate.available(limit.rateSpent(), now);
            if (rate != null && limit.rateSpent() > now + rate.cost(1) + 2 * rate.burstMicros()) {
                // That is left from a slower rate, which binds no longer.
                spend(session, request.queue(), limit, now + rate.cost(1), rate);
            } else if (limit.pausedUntil() <= now && available > 0) {
                permits.put(limit.group(), (int) Math.min(available, Integer.MAX_VALUE));
            }
        }
        return permits.isEmpty()
                ? List.of()
                : database.nextInGroups(
                        session, request.queue(), permits, request.policy().groupConcurrency());
    }

    /** Takes a permit for each leased message, in the lease's transaction and under the lock of the queue's row. */
    void charge(Session session, Leasing.Grant grant, RateLimit rate) {
        String queue = grant.request().queue();
        Map<String, Integer> leased = new HashMap<>();
        grant.messages().stream()
                .flatMap(message -> Stream.ofNullable(message.group()))
                .forEach(group -> leased.merge(group, 1, Integer::sum));
        for (Limit limit : read(session, queue, leased.keySet())) {
            spend(
                    session,
                    queue,
                    limit,
                    Math.max(limit.rateSpent(), session.now()) + rate.cost(requireNonNull(leased.get(limit.group()))),
                    rate);
        }
    }

    private static void spend(Session session, String queue, Limit limit, long upTo, RateLimit rate) {
        save(session, queue, new Limit(limit.group(), limit.pausedUntil(), upTo));
        Nudges.add(session, Lane.ofGroup(queue, limit.group()), Math.max(session.now(), upTo - rate.burstMicros()));
    }

    /** One for each group, whether or not it has a row. */
    private static List<Limit> read(Session session, String queue, Collection<String> groups) {
        Map<String, Limit> stored =
                session.sql("read-groups").with("queue", queue).in("keys", groups).list(GroupLimits::limit).stream()
                        .collect(Collectors.toMap(Limit::group, limit -> limit));
        return groups.stream()
                .map(group -> stored.getOrDefault(group, new Limit(group, 0, 0)))
                .toList();
    }

    private static void save(Session session, String queue, Limit limit) {
        session.sql("save-group")
                .with("queue", queue)
                .with("group", limit.group())
                .with("pausedUntil", limit.pausedUntil())
                .with("rateSpent", limit.rateSpent())
                .with("expires", Math.max(limit.pausedUntil(), limit.rateSpent()))
                .later();
    }

    private static Limit limit(ResultSet row) throws SQLException {
        return new Limit(row.getString(1), row.getLong(2), row.getLong(3));
    }
}
