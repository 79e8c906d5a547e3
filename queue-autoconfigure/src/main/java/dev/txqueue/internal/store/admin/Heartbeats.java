package dev.txqueue.internal.store.admin;

import dev.txqueue.Limits;
import dev.txqueue.NodeSummary;
import dev.txqueue.Throughput;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.policy.QueuePolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What nodes tell the cluster about themselves: that they are alive, what they serve, and how much they have done. */
public final class Heartbeats {

    /** The longest that a live node waits between two heartbeats. */
    public static final Duration INTERVAL = Duration.ofSeconds(10);

    /** The queue name under which the sum of all queues is kept. */
    public static final String ALL_QUEUES = "";

    /** The queue name under which a node counts all the queues past its first thousand. */
    public static final String OTHER_QUEUES = Limits.RESERVED_PREFIX + "other";

    public static final long STEP = Micros.of(Throughput.STEP);

    private static final long KEPT = Micros.of(Throughput.KEPT);
    private static final Duration SILENCE = INTERVAL.multipliedBy(7).dividedBy(2);
    private static final Duration OVERDUE = INTERVAL.multipliedBy(3).dividedBy(2);
    /** How long after a step's end every node should have written it. */
    private static final long LATENESS = Micros.of(Duration.ofSeconds(1));

    private static final long FORGOTTEN_AT_ONCE = Micros.of(Duration.ofMinutes(5));

    private static final int SQL_SENDS_AT_ONCE = 20_000;

    /** One node's share of a {@link Throughput}, with how often its listeners were called and for how many microseconds. */
    public record Counts(long sent, long acked, long retried, long dead, long calls, long callTime) {

        public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0);

        public Counts plus(Counts other) {
            return new Counts(
                    sent + other.sent,
                    acked + other.acked,
                    retried + other.retried,
                    dead + other.dead,
                    calls + other.calls,
                    callTime + other.callTime);
        }

        public Counts minus(Counts other) {
            return new Counts(
                    sent - other.sent,
                    acked - other.acked,
                    retried - other.retried,
                    dead - other.dead,
                    calls - other.calls,
                    callTime - other.callTime);
        }
    }

    /** A span in which this node could not write its heartbeat. */
    private record Gap(Instant from, Instant to) {}

    private final String node;
    private final List<Gap> pastGaps = new CopyOnWriteArrayList<>();
    private volatile boolean joined;

    public Heartbeats(String node) {
        this.node = node;
    }

    public void join(Session session, Duration uptime, Map<String, QueuePolicy> queues) {
        Instant now = Micros.toInstant(session.now());
        Instant forgotten = now.minus(Throughput.KEPT);
        List<NodeSummary> nodes = nodes(session);
        if (joined) {
            pastGaps.removeIf(gap -> gap.to().isBefore(forgotten));
            pastGaps.add(new Gap(lastBeat(nodes).orElse(forgotten), now));
        }
        session.sql("delete-node").with("node", node).update();
        session.sql("insert-node")
                .with("node", node)
                .with("uptime", Micros.of(uptime))
                .with("queues", String.join("\n", new TreeSet<>(queues.keySet())))
                .with("settings", NodeSettings.write(queues))
                .update();
        nodes.stream()
                .filter(other ->
                        other.seenAt().isBefore(forgotten) && !other.name().equals(node))
                .forEach(other ->
                        session.sql("delete-node").with("node", other.name()).later());
        session.afterCommit(() -> joined = true);
    }

    /** Returns false if the node has been away or forgotten, and must join again. */
    public boolean beat(Session session) {
        return session.sql("touch-node")
                        .with("node", node)
                        .with("overdue", Micros.of(OVERDUE))
                        .update()
                > 0;
    }

    public void leave(Session session) {
        joined = false;
        session.sql("delete-node").with("node", node).update();
    }

    /** When this node could not write, perhaps none could. So the others get their time to be heard from afterwards. */
    public List<NodeSummary> liveNodes(Session session) {
        Instant now = Micros.toInstant(session.now());
        List<NodeSummary> nodes = nodes(session);
        Instant heardSince = gaps(nodes, now).stream()
                .filter(gap -> gap.to().plus(SILENCE).isAfter(now))
                .map(Gap::from)
                .reduce(now, BinaryOperator.minBy(Instant::compareTo))
                .minus(SILENCE);
        return nodes.stream().filter(it -> it.seenAt().isAfter(heardSince)).toList();
    }

    public void record(Session session, long stepAt, Map<String, Counts> byQueue) {
        byQueue.forEach((queue, counts) -> insert(session, stepAt, queue, counts));
        insert(session, stepAt, ALL_QUEUES, byQueue.values().stream().reduce(Counts.NONE, Counts::plus));
    }

    /** One statement, which spares an idle node the transaction of {@link #collectSqlSends}. */
    public boolean hasSqlSends(Session session) {
        return !session.sql("has-sql-sends").longs().isEmpty();
    }

    /** Adds a batch of the sends from SQL to the counts. Returns whether more may be left. */
    public boolean collectSqlSends(Session session) {
        long collected = session.sql("collect-sql-sends")
                .with("node", node + " (SQL)")
                .with("since", session.now() - KEPT)
                .with("limit", SQL_SENDS_AT_ONCE)
                .single(row -> row.getLong(1));
        forgetOldSteps(session);
        return collected == SQL_SENDS_AT_ONCE;
    }

    /** Deletes the oldest few minutes of what is past keeping. */
    public void forgetOldSteps(Session session) {
        long oldest = session.sql("oldest-throughput").single(row -> row.getLong(1));
        session.sql("forget-throughput")
                .with("before", Math.min(session.now() - KEPT - 2 * STEP, oldest + FORGOTTEN_AT_ONCE))
                .update();
    }

    public List<Throughput> throughput(Session session, String queue, Duration window) {
        long end = endOfReports(session);
        long since = end - (Micros.of(window) + STEP - 1) / STEP * STEP;
        Map<Instant, Counts> recorded = counts(session, queue, since);
        Set<Instant> written = (queue.equals(ALL_QUEUES) ? recorded : counts(session, ALL_QUEUES, since)).keySet();
        Set<Instant> lumped = queue.equals(ALL_QUEUES)
                ? Set.of()
                : counts(session, OTHER_QUEUES, since).keySet();
        List<NodeSummary> nodes = nodes(session);
        List<Gap> gaps = gaps(nodes, Micros.toInstant(session.now()));
        return LongStream.iterate(since, at -> at < end, at -> at + STEP)
                .mapToObj(Micros::toInstant)
                .map(at -> {
                    Counts counts = recorded.getOrDefault(at, Counts.NONE);
                    boolean reported = recorded.containsKey(at)
                            || (!lumped.contains(at) && (written.contains(at) || wasWatched(at, nodes, gaps)));
                    return new Throughput(at, counts.sent, counts.acked, counts.retried, counts.dead, reported);
                })
                .toList();
    }

    /** The end of the last step that every node should have written. */
    static long endOfReports(Session session) {
        return (session.now() - LATENESS) / STEP * STEP;
    }

    /** An idle node writes no counts, so a step without any is a zero only if a node could have written some. */
    private static boolean wasWatched(Instant step, List<NodeSummary> nodes, List<Gap> gaps) {
        Instant end = step.plus(Throughput.STEP);
        return nodes.stream()
                        .anyMatch(it -> it.startedAt().isBefore(end)
                                && it.seenAt().plus(OVERDUE).isAfter(step))
                && gaps.stream()
                        .noneMatch(gap -> gap.from().isBefore(end) && gap.to().isAfter(step));
    }

    private List<Gap> gaps(List<NodeSummary> nodes, Instant now) {
        Optional<Gap> open =
                lastBeat(nodes).filter(at -> at.plus(OVERDUE).isBefore(now)).map(at -> new Gap(at, now));
        return Stream.concat(pastGaps.stream(), open.stream()).toList();
    }

    private Optional<Instant> lastBeat(List<NodeSummary> nodes) {
        return nodes.stream()
                .filter(it -> it.name().equals(node))
                .map(NodeSummary::seenAt)
                .findFirst();
    }

    private static List<NodeSummary> nodes(Session session) {
        return session.sql("nodes")
                .list(row -> new NodeSummary(
                        row.getString("name"),
                        Micros.toInstant(row.getLong("started_at")),
                        Micros.toInstant(row.getLong("seen_at")),
                        row.getString("queues").lines().toList()));
    }

    private static Map<Instant, Counts> counts(Session session, String queue, long since) {
        return session
                .sql("read-throughput")
                .with("queue", queue)
                .with("since", since)
                .list(row -> Map.entry(
                        Micros.toInstant(row.getLong(1)),
                        new Counts(row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5), 0, 0)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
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
                .with("calls", counts.calls())
                .with("callTime", counts.callTime())
                .later();
    }
}
