package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Counts the statements of a node that has nothing to do, once its polling has had time to back off. */
public record Idle(Duration window) implements Scenario {

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        stage.openAll(database);
        stage.first().startWorkers();
        Thread.sleep(window.dividedBy(4).toMillis());
        long before = database.cost().statements();
        long start = System.nanoTime();
        Thread.sleep(window.toMillis());
        double rate = (database.cost().statements() - before) * 1e9 / (System.nanoTime() - start);
        stage.closeAll();
        database.drop();
        return new Round(Duration.ZERO, Map.of(Metric.IDLE_STATEMENTS, rate), List.of());
    }

    @Override
    public Optional<Scenario> warmUp() {
        return Optional.empty();
    }
}
