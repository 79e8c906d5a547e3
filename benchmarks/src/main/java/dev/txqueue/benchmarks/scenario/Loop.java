package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Times the first and the last hundred steps of a long workflow, each with its wait and the run from the top after it. */
public record Loop(int steps) implements Scenario {

    /** New connections would make the first hundred look slow. */
    private static final int LEAD_IN = 300;

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        Node node = stage.first();
        stage.openAll(database);
        node.startWorkers();
        stage.awaitFullPools();
        count(node, database, LEAD_IN);
        node.traceStarts(steps);
        count(node, database, steps);
        long[] starts = node.starts();
        stage.closeAll();
        database.drop();
        return new Round(
                Duration.ofNanos((starts[steps - 1] - starts[0]) * 1_000),
                Map.of(
                        Metric.FIRST_HUNDRED,
                        hundredFrom(starts, 0),
                        Metric.LAST_HUNDRED,
                        hundredFrom(starts, steps - 101)),
                List.of());
    }

    private static void count(Node node, Database database, int steps) throws InterruptedException {
        long before = node.handled().count();
        node.send(steps, Route.to(Queues.LOOP));
        Waits.finished(node, database, before + steps);
    }

    private static double hundredFrom(long[] starts, int step) {
        return (starts[step + 100] - starts[step]) / 1e3 - Queues.LOOP_SLEEP.toMillis();
    }
}
