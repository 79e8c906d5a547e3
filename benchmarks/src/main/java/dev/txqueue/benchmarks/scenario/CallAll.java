package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;

/** Times one workflow from its send, through the sending and running of all its calls, to its end. */
public record CallAll(int calls) implements Scenario {

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        stage.openAll(database);
        stage.first().startWorkers();
        stage.awaitFullPools();
        long start = Tally.now();
        stage.first().send(calls, Route.to(Queues.CALL_ALL));
        long micros = Waits.finished(stage.first(), database, 1) - start;
        stage.closeAll();
        database.drop();
        return Round.of(Metric.RATE, calls, micros);
    }
}
