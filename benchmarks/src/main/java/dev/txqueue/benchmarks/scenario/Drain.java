package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;

/** Drains a backlog sized from the contender's last rate, so that fast and slow ones work for about as long. */
public final class Drain implements Scenario {

    private final Route route;
    private final int least;
    private double expectedRate = 2_000;

    public Drain() {
        this(Route.PLAIN, 0);
    }

    /** @param least a backlog to start from, however slow the contender is */
    public Drain(Route route, int least) {
        this.route = route;
        this.least = least;
    }

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        int messages = Math.max(least, (int) Math.ceil(expectedRate * length.toMillis() / 1e3));
        Database database = stage.createDatabase();
        stage.openAll(database);
        stage.first().load(Drainer.backlogFor(messages), route);
        database.settle();
        Round round = new Drainer(stage, database).drain(messages, length.plus(length.dividedBy(2)));
        stage.closeAll();
        database.drop();
        expectedRate = round.value(Metric.RATE);
        return round;
    }
}
