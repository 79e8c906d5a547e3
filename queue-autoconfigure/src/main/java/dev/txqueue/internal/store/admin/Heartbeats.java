package dev.txqueue.internal.store.admin;

import dev.txqueue.NodeSummary;
import dev.txqueue.Throughput;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What nodes tell the cluster about themselves: that they are alive, what they serve, and how much they have done. */
public final class Heartbeats {

    /** The longest that a live node waits between two heartbeats. */
    public static final Duration INTERVAL = Duration.ofSeconds(10);

    /** The queue name under which the sum of all queues is kept. */
    public static final String ALL_QUEUES = "";

    public static final long STEP = Micros.of(Throughput.STEP);

    private static final long KEPT = Micros.of(Throughput.KEPT);
    private static final long SILENCE = Micros.of(INTERVAL) * 7 / 2;
    /** How long after a step's end every node should have written it. */
    private static final long LATENESS = Micros.of(Duration.ofSeconds(1));

    private static final long FORGOTTEN_AT_ONCE = Micros.of(Duration.ofMinutes(5));

    /** One node's share of a {@link Throughput}. */
    public record Counts(long sent, long acked, long retried, long dead) {

        public static final Counts NONE = new Counts(0, 0, 0, 0);

        public Counts plus(Counts other) {
            return new Counts(sent + other.sent, acked + other.acked, retried + other.retried, dead + other.dead);
        }

        public Counts minus(Counts other) {
            return new Counts(sent - other.sent, acked - other.acked, retried - other.retried, dead - other.dead);
        }
    }

    private final String node;

    public Heartbeats(String node) {
        this.node = node;
    }

    public void join(Session session, Duration uptime, Collection<String> queues) {
        leave(session);
        session.sql("insert-node")
                .with("node", node)
                .with("uptime", Micros.of(uptime))
                .with("queues", String.join("\n", queues))
                .update();
        session.sql("silent-nodes")
                .with("before", session.now() - KEPT)
                .list(row -> row.getString(1))
                .forEach(name -> session.sql("delete-node").with("node", name).later());
    }

    /** Returns false if the node has been forgotten, and must join again. */
    public boolean beat(Session session) {
        return session.sql("touch-node").with("node", node).update() > 0;
    }

    public void leave(Session session) {
        session.sql("delete-node").with("node", node).update();
    }

    public List<NodeSummary> liveNodes(Session session) {
        return session.sql("live-nodes")
                .with("silence", SILENCE)
                .list(row -> new NodeSummary(
                        row.getString("name"),
                        Micros.toInstant(row.getLong("started_at")),
                        Micros.toInstant(row.getLong("seen_at")),
                        row.getString("queues").lines().toList()));
    }

    public void record(Session session, long stepAt, Map<String, Counts> byQueue) {
        byQueue.forEach((queue, counts) -> insert(session, stepAt, queue, counts));
        insert(session, stepAt, ALL_QUEUES, byQueue.values().stream().reduce(Counts.NONE, Counts::plus));
    }

    /** Deletes the oldest few minutes of what is past keeping. */
    public void forgetOldSteps(Session session) {
        long oldest = session.sql("oldest-throughput").single(row -> row.getLong(1));
        session.sql("forget-throughput")
                .with("before", Math.min(session.now() - KEPT - 2 * STEP, oldest + FORGOTTEN_AT_ONCE))
                .update();
    }

    public List<Throughput> throughput(Session session, String queue, Duration window) {
        long end = (session.now() - LATENESS) / STEP * STEP;
        long since = end - (Micros.of(window) + STEP - 1) / STEP * STEP;
        Map<Instant, Throughput> recorded = session
                .sql("read-throughput")
                .with("queue", queue)
                .with("since", since)
                .list(row -> new Throughput(
                        Micros.toInstant(row.getLong(1)),
                        row.getLong(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getLong(5)))
                .stream()
                .collect(Collectors.toMap(Throughput::at, Function.identity()));
        return LongStream.iterate(since, at -> at < end, at -> at + STEP)
                .mapToObj(Micros::toInstant)
                .map(at -> recorded.getOrDefault(at, new Throughput(at, 0, 0, 0, 0)))
                .toList();
    }

    private void insert(Session session, long stepAt, String queue, Counts counts) {
        session.sql("insert-throughput")
                .with("step", stepAt)
                .with("queue", queue)
                .with("node", node)
                .with("sent", counts.sent())
                .with("acked", counts.acked())
                .with("retried", counts.retried())
                .with("dead", counts.dead())
                .later();
    }
}
