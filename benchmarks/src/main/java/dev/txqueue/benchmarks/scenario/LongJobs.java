package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;

/** Times jobs that run side by side and do nothing but call their delivery, until the last is acked. */
public record LongJobs(String queue, int jobs, int callsEach) implements Scenario {

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        Node node = stage.first();
        stage.openAll(database);
        for (int i = 0; i < jobs; i++) {
            node.send(callsEach, Route.to(queue));
        }
        stage.awaitFullPools();
        node.startWorkers();
        long calls = (long) jobs * callsEach;
        long micros = Waits.finished(node, database, calls) - node.handled().firstStart();
        stage.closeAll();
        database.drop();
        return Round.of(Metric.CALLS, calls, micros);
    }
}
