package dev.txqueue.internal.observation;

import static dev.txqueue.internal.store.admin.Heartbeats.STEP;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.admin.Heartbeats.Counts;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;

/**
 * Tells the cluster that this node is alive and what it has done. An idle node writes one row now and then, which also
 * shows whether the database takes writes.
 */
public final class Heartbeat {

    private static final long STEP_NANOS = TimeUnit.MICROSECONDS.toNanos(STEP);
    private static final int STEPS_BETWEEN_TRIMS = 12;
    private static final String READ_ONLY_STATE = "25006";
    /** MySQL's two and H2's, which have no state of their own. */
    private static final Set<Integer> READ_ONLY_CODES = Set.of(1290, 1836, 90097);

    private final Sessions side;
    private final Heartbeats heartbeats;
    private final QueueMeters meters;
    private final long interval;
    private final Supplier<Map<String, QueuePolicy>> served;
    private final long startedAt = System.nanoTime();
    private final Map<String, Counts> reported = new HashMap<>();
    private boolean joined;
    private long beatAt;
    private long reportAt;
    private long lastStep;
    private long reports;
    private volatile boolean readOnly;

    /** @param served the queues that this node listens to */
    public Heartbeat(
            Sessions side,
            Heartbeats heartbeats,
            QueueMeters meters,
            Duration sampleInterval,
            Supplier<Map<String, QueuePolicy>> served) {
        this.side = side;
        this.heartbeats = heartbeats;
        this.meters = meters;
        this.interval = interval(sampleInterval).toNanos();
        this.served = served;
    }

    /** A node that samples often beats as often, and what is measured in beats shortens with it. */
    static Duration interval(Duration sampleInterval) {
        return Collections.min(List.of(sampleInterval, Heartbeats.INTERVAL));
    }

    /** Returns the nanoseconds until it should run again. */
    synchronized long beat() {
        try {
            if (!joined || System.nanoTime() - beatAt >= 0) {
                if (!joined || !side.call(heartbeats::beat)) {
                    side.change(this::join);
                    joined = true;
                }
                beatAt = System.nanoTime() + interval;
            }
            if (System.nanoTime() - reportAt >= 0) {
                reportStep();
            }
        } catch (DataAccessException e) {
            readOnly = e.getMostSpecificCause() instanceof SQLException cause
                    && (READ_ONLY_STATE.equals(cause.getSQLState()) || READ_ONLY_CODES.contains(cause.getErrorCode()));
            beatAt = System.nanoTime();
            throw e;
        }
        long now = System.nanoTime();
        return Math.min(beatAt - now, reportAt - now);
    }

    /** It may take long, so it is not for the heartbeat's own thread. */
    void collectSqlSends() {
        boolean more = side.call(heartbeats::hasSqlSends);
        while (more && !Thread.currentThread().isInterrupted()) {
            more = side.transact(heartbeats::collectSqlSends);
        }
    }

    /** Whether the last failure was a refusal to write. */
    boolean wasRefusedAsReadOnly() {
        return readOnly;
    }

    synchronized void leave() {
        joined = false;
        Map<String, Counts> news = news();
        side.change(session -> {
            record(session, session.now() / STEP * STEP, news);
            heartbeats.leave(session);
        });
    }

    private void join(Session session) {
        heartbeats.join(session, Duration.ofNanos(System.nanoTime() - startedAt), served.get());
        reportAfter(session, session.now() / STEP * STEP);
    }

    private void reportStep() {
        reportAt += ((System.nanoTime() - reportAt) / STEP_NANOS + 1) * STEP_NANOS;
        Map<String, Counts> news = news();
        if (news.isEmpty()) {
            return;
        }
        side.change(session -> {
            long nearestBoundary = (session.now() + STEP / 2) / STEP * STEP;
            reportAfter(session, nearestBoundary);
            record(session, nearestBoundary - STEP, news);
            if (reports++ % STEPS_BETWEEN_TRIMS == 0) {
                heartbeats.forgetOldSteps(session);
            }
        });
    }

    /** Steps follow the database's clock, so that all nodes cut them at the same moments. */
    private void reportAfter(Session session, long step) {
        reportAt = System.nanoTime() + TimeUnit.MICROSECONDS.toNanos(step + STEP - session.now());
    }

    private void record(Session session, long step, Map<String, Counts> news) {
        if (!news.isEmpty()) {
            lastStep = Math.max(step, lastStep + STEP);
            heartbeats.record(session, lastStep, news);
        }
    }

    /** What has been counted since the last call. If its write fails, the chart has a gap and not a later spike. */
    private Map<String, Counts> news() {
        Map<String, Counts> news = new HashMap<>();
        for (String queue : meters.queues()) {
            Counts total = meters.of(queue).counts();
            Counts since = total.minus(reported.getOrDefault(queue, Counts.NONE));
            if (!since.equals(Counts.NONE)) {
                news.put(queue, since);
                reported.put(queue, total);
            }
        }
        return news;
    }
}
