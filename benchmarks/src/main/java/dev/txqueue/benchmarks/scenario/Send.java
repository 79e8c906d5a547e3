package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.database.Database.Contents;
import dev.txqueue.benchmarks.database.Database.Cost;
import dev.txqueue.benchmarks.node.Node.Placed;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Runs business transactions flat out, each inserting a row and, except in the baseline, sending a message. */
public record Send(Route route) implements Scenario {

    public static final int THREADS = 8;

    @Override
    public Round run(Stage stage, Duration length) {
        Database database = stage.createDatabase();
        stage.openAll(database);
        stage.awaitFullPools();
        Cost before = database.cost();
        Placed placed = stage.first().placeFor(length, THREADS, route);
        Cost after = database.cost();
        Contents contents = database.contents();
        stage.closeAll();
        database.drop();
        long messages = switch (route.kind()) {
            case NOTHING -> 0;
            case PUBLISH -> (long) placed.count() * route.spread();
            default -> placed.count();
        };
        if (contents.orders() != placed.count() || contents.unfinished() != messages) {
            throw new IllegalStateException(placed.count() + " transactions committed, but left " + contents);
        }
        return new Round(
                Duration.ofNanos((long) (placed.seconds() * 1e9)),
                Map.of(
                        Metric.TRANSACTIONS,
                        placed.count() / placed.seconds(),
                        Metric.CALLS,
                        placed.count() / placed.seconds(),
                        Metric.RATE,
                        messages / placed.seconds(),
                        Metric.LOG_BYTES,
                        (double) (after.logBytes() - before.logBytes()) / placed.count(),
                        Metric.STATEMENTS,
                        (double) (after.statements() - before.statements()) / placed.count()),
                List.of());
    }
}
