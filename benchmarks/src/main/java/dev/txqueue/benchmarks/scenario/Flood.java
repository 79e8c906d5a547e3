package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;

/** Sends flat out to a running node, and is timed until all that was sent has ended. */
public record Flood(Route route, int threads, Metric metric) implements Scenario {

    private static final Duration LEAD_IN = Duration.ofMillis(200);

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        Node node = stage.first();
        stage.openAll(database);
        node.startWorkers();
        stage.awaitFullPools();
        int before = node.sendFor(LEAD_IN, threads, route).count();
        Waits.finished(node, database, before);
        if (stage.entrant().library().isPeer()) {
            // A peer keeps what has ended, so it now has rows to plan by.
            database.settle();
        }
        long start = Tally.now();
        int count = node.sendFor(length, threads, route).count();
        long micros = Waits.finished(node, database, before + count) - start;
        stage.closeAll();
        database.drop();
        return Round.of(metric, count, micros);
    }
}
