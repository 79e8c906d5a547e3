package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.Optional;

/** Drains a fixed number of messages, with or without another connection holding a snapshot open. */
public record SnapshotDrain(Route route, int messages, boolean snapshot, Duration limit) implements Scenario {

    public SnapshotDrain(int messages, boolean snapshot, Duration limit) {
        this(Route.PLAIN, messages, snapshot, limit);
    }

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        stage.openAll(database);
        stage.first().load(Drainer.backlogFor(messages), route);
        database.settle();
        if (snapshot) {
            database.holdSnapshot();
        }
        Round round = new Drainer(stage, database).drain(messages, limit);
        stage.closeAll();
        database.drop();
        return round;
    }

    @Override
    public Optional<Scenario> warmUp() {
        return Optional.of(new Drain(route, 0));
    }
}
