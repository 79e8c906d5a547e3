package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.policy.RateLimit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Leasing under the limits that count across nodes. The queue's row is locked, so nodes take turns. */
public final class Throttle {

    /** How soon to ask again whether another node has freed a place. */
    private static final long RECHECK = Micros.of(Duration.ofMillis(200));
    /** How soon to ask again whether a permit has been refunded. */
    private static final long RECHECK_RATE = Micros.of(Duration.ofSeconds(1));

    /**
     * What was leased, and when to ask again.
     *
     * @param rateFreeAt when to ask again under a rate limit that is spent, or zero
     * @param recheckAt the cluster is full until one of this node's deliveries ends, or until this time, or zero
     */
    public record Result(long now, Leasing.Grant grant, long rateFreeAt, long recheckAt) {}

    private final Leasing leasing;
    private final GroupLimits groupLimits;

    public Throttle(Leasing leasing, GroupLimits groupLimits) {
        this.groupLimits = groupLimits;
        this.leasing = leasing;
    }

    /** Leases what the queue's policy allows. Call it in a transaction. */
    public Result lease(Session session, Leasing.Request request) {
        QueuePolicy policy = request.policy();
        RateLimit rate = policy.rateLimit();
        long spent = policy.isThrottled() ? Math.max(lockSpent(session, request), session.now()) : 0;
        long places = places(session, request);
        long permits = rate == null ? Long.MAX_VALUE : rate.available(spent, session.now());
        int allowed = (int) Math.max(0, Math.min(request.max(), Math.min(places, permits)));

        Leasing.Grant grant = leasing.exchange(session, List.of(), List.of(), List.of(request.limitedTo(allowed)))
                .grants()
                .get(0);
        if (policy.groupRateLimit() != null) {
            groupLimits.charge(session, grant, policy.groupRateLimit());
        }
        int taken = grant.messages().size();
        if (rate != null && taken > 0) {
            spent += rate.cost(taken);
            spend(session, request.queue(), spent);
        }
        return new Result(
                session.now(),
                grant,
                rate != null && taken >= permits
                        ? Math.min(spent - rate.burstMicros() / 2, session.now() + RECHECK_RATE)
                        : 0,
                taken >= places ? session.now() + RECHECK : 0);
    }

    /** Whether a message that was leased but never started has a permit to {@link #refund}. */
    public static boolean hasRefund(QueuePolicy policy) {
        return refundable(policy.rateLimit())
                .or(() -> refundable(policy.groupRateLimit()))
                .isPresent();
    }

    /** Returns the permits of a message that never started, unless a later lease has taken the next ones. */
    public void refund(Session session, String queue, @Nullable String group, QueuePolicy policy, long leasedAt) {
        long spent = lock(session, queue);
        refundable(policy.rateLimit())
                .filter(rate -> spent <= leasedAt + rate.burstMicros() + rate.cost(1))
                .ifPresent(rate -> spend(session, queue, spent - rate.cost(1)));
        if (group != null) {
            refundable(policy.groupRateLimit())
                    .ifPresent(rate -> groupLimits.refund(session, queue, group, rate, leasedAt));
        }
    }

    /** A rate at which each lease takes a single permit. A faster one has refilled before a refund could reach it. */
    private static Optional<RateLimit> refundable(@Nullable RateLimit rate) {
        return Optional.ofNullable(rate).filter(it -> it.microsPerPermit() > it.burstMicros());
    }

    /** Stops leases on every node until this time. */
    public void pauseUntil(Session session, String queue, long until) {
        session.sql("ensure-queue").with("queue", queue).update();
        session.sql("pause").with("queue", queue).with("until", until).update();
        if (until != Long.MAX_VALUE) {
            session.wake(queue, until);
        }
    }

    /** When each paused queue resumes. */
    public Map<String, Long> pauses(Session session) {
        return session.sql("paused-queues").list(row -> Map.entry(row.getString(1), row.getLong(2))).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Time spent further ahead than this rate can spend it is left from a slower rate, which binds no longer. */
    private static long lockSpent(Session session, Leasing.Request request) {
        long spent = lock(session, request.queue());
        RateLimit rate = request.policy().rateLimit();
        long permit = rate == null ? 0 : rate.cost(1);
        long spentAt = spent - permit - (rate == null ? 0 : 2 * rate.burstMicros());
        // The lock's last holder may have read the clock after this transaction did.
        if (rate == null || spentAt <= session.now() || spentAt <= session.refreshNow()) {
            return spent;
        }
        spend(session, request.queue(), session.now() + permit);
        return session.now() + permit;
    }

    private static void spend(Session session, String queue, long upTo) {
        session.sql("spend-rate").with("queue", queue).with("spent", upTo).update();
    }

    private static long places(Session session, Leasing.Request request) {
        Integer limit = request.policy().clusterConcurrency();
        return limit == null
                ? Long.MAX_VALUE
                : limit
                        - session.sql("count-running")
                                .with("queue", request.queue())
                                .single(row -> row.getLong(1));
    }

    /** Locks the queue's row, and returns the time up to which its rate is spent. */
    public static long lock(Session session, String queue) {
        Sql lock = session.sql("lock-queue").with("queue", queue);
        return lock.first(row -> row.getLong(1)).orElseGet(() -> {
            session.sql("ensure-queue").with("queue", queue).update();
            return lock.single(row -> row.getLong(1));
        });
    }
}
