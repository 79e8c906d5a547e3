package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.database.Rows;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.Assert;

/** Times the wait of one fresh message behind a backlog, from the start of the workers. */
public record Behind(Route route, int backlog) implements Scenario {

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        Node node = stage.first();
        stage.openAll(database);
        node.send(1, route);
        Rows.copy(database, database.unfinished(), backlog - 1, Map.of());
        node.send(0, Route.PLAIN);
        database.settle();
        stage.awaitFullPools();
        Assert.state(database.contents().unfinished() == backlog + 1, "The backlog shrank before the round");
        node.traceStarts(1);
        long start = Tally.now();
        node.startWorkers();
        Waits.until(() -> node.starts()[0] != 0, "The fresh message did not start");
        long micros = node.starts()[0] - start;
        // A start is traced before it is counted.
        Waits.until(() -> node.handled().count() > 0, "The fresh message was not counted");
        Assert.state(route.kind() != Route.Kind.EXPIRED || node.handled().count() == 1, "An expired message started");
        stage.closeAll();
        database.drop();
        return new Round(Duration.ofNanos(micros * 1_000), Map.of(Metric.WAIT, micros / 1e3), List.of());
    }

    @Override
    public Optional<Scenario> warmUp() {
        return Optional.of(new Drain());
    }
}
