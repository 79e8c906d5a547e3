package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.node.Node.Placed;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import dev.txqueue.benchmarks.result.Statistics;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends at a steady rate and times each message from the start of its commit to the start of its handler. With two
 * nodes, the second only sends.
 *
 * @param fixedLength the length of a long run, or null for that of an ordinary round
 */
public record Latency(
        Route route,
        int perSecond,
        boolean snapshot,
        @Nullable Duration fixedLength,
        @Nullable Beside beside) implements Scenario {

    /** Other sends that go on throughout the round. */
    public record Beside(Route route, int perSecond) {}

    private static final int SENDERS = 4;
    /** New connections have planned nothing, so a quarter of an ordinary round goes first and does not count. */
    private static final int LEAD_IN_SHARE = 4;

    private static final int WARM_UP_RATE = 1_000;
    private static final Duration START_UP = Duration.ofMillis(500);

    public Latency(Route route, int perSecond) {
        this(route, perSecond, false, null, null);
    }

    public Latency(Route route, int perSecond, Beside beside) {
        this(route, perSecond, false, null, beside);
    }

    @Override
    public Round run(Stage stage, Duration roundLength) throws InterruptedException {
        Duration length = fixedLength == null ? roundLength : fixedLength;
        int messages = (int) Math.max(10, perSecond * length.toMillis() / 1_000);
        int leadIn = (int) (perSecond * roundLength.toMillis() / 1_000 / LEAD_IN_SHARE);
        Database database = stage.createDatabase();
        Node worker = stage.first();
        Node sender = stage.nodes().get(stage.nodes().size() - 1);
        stage.open(worker, database, stage.entrant().listener());
        if (stage.nodes().size() > 1) {
            stage.open(sender, database, Listener.NONE);
        }
        worker.traceStarts(leadIn + messages);
        worker.startWorkers();
        if (route.kind() == Route.Kind.SIGNAL) {
            sender.load(leadIn + messages, route.by(Route.Kind.DEDUP_KEY));
            Waits.resting(database);
        }
        stage.awaitFullPools();
        Thread.sleep(START_UP.toMillis());
        if (snapshot) {
            database.holdSnapshot();
        }

        if (beside != null) {
            sender.startTraffic(beside.perSecond(), beside.route());
        }
        long[] commits = sender.placePaced(leadIn + messages, perSecond, SENDERS, route);
        Placed others = beside == null ? new Placed(0, 1) : sender.stopTraffic();
        long backlog = database.contents().unfinished();
        Waits.finished(worker, database, leadIn + messages + others.count());
        long[] starts = worker.starts();
        stage.closeAll();
        database.drop();
        return summarize(commits, starts, leadIn, backlog, length)
                .with(Metric.OTHER_SENDS, others.count() / others.seconds());
    }

    private static Round summarize(long[] commits, long[] starts, int leadIn, long backlog, Duration length) {
        if (Arrays.stream(starts).anyMatch(start -> start == 0)) {
            throw new IllegalStateException("A message was acked though its handler never started");
        }
        int count = commits.length - leadIn;
        double[] millis = IntStream.range(leadIn, commits.length)
                .mapToDouble(i -> (starts[i] - commits[i]) / 1e3)
                .toArray();
        List<Double> tenths = IntStream.range(0, 10)
                .mapToObj(i ->
                        Statistics.percentile(99, Arrays.copyOfRange(millis, i * count / 10, (i + 1) * count / 10)))
                .toList();
        return new Round(
                length,
                Map.of(
                        Metric.P50,
                        Statistics.percentile(50, millis),
                        Metric.P99,
                        Statistics.percentile(99, millis),
                        Metric.SEND_RATE,
                        (count - 1) * 1e6 / (commits[commits.length - 1] - commits[leadIn]),
                        Metric.BACKLOG,
                        (double) backlog),
                tenths);
    }

    /** A trickle would leave the code uncompiled, however long it ran. */
    @Override
    public Optional<Scenario> warmUp() {
        return Optional.of(new Latency(route, WARM_UP_RATE, false, null, beside));
    }
}
