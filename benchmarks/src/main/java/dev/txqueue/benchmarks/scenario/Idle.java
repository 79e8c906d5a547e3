package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.database.Database.Cost;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.Assert;

/** Measures the cost of a node that has nothing to do, once its polling has had time to back off. */
public record Idle(Duration window, Crowd crowd) implements Scenario {

    public Idle(Duration window) {
        this(window, Crowd.NONE);
    }

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        crowd.gather(stage, database);
        stage.openAll(database);
        stage.first().startWorkers();
        Thread.sleep(window.dividedBy(4).toMillis());
        Cost before = database.cost();
        long start = System.nanoTime();
        Thread.sleep(window.toMillis());
        Cost after = database.cost();
        double seconds = (System.nanoTime() - start) / 1e9;
        long heap = stage.first().heap();
        Assert.state(stage.first().handled().count() == 0, "A handler started on a node that should be idle");
        stage.closeAll();
        database.drop();
        return new Round(
                Duration.ZERO,
                Map.of(
                        Metric.IDLE_STATEMENTS,
                        (after.statements() - before.statements()) / seconds,
                        Metric.IDLE_TIME,
                        (after.millis() - before.millis()) / seconds,
                        Metric.HEAP,
                        heap / (double) (1 << 20)),
                List.of());
    }

    @Override
    public Optional<Scenario> warmUp() {
        return Optional.empty();
    }
}
