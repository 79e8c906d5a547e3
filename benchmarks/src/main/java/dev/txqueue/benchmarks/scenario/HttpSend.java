package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.node.Node.Placed;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import org.springframework.util.Assert;

/** Sends flat out through the HTTP API, with no workers running. */
public record HttpSend(int perRequest) implements Scenario {

    @Override
    public Round run(Stage stage, Duration length) {
        Database database = stage.createDatabase();
        stage.openAll(database);
        stage.awaitFullPools();
        Placed requests = stage.first().sendFor(length, Send.THREADS, Route.PLAIN.by(Route.Kind.HTTP, perRequest));
        long stored = database.contents().unfinished();
        stage.closeAll();
        database.drop();
        Assert.state(stored == (long) requests.count() * perRequest, () -> requests + " left " + stored + " messages");
        return Round.of(Metric.RATE, stored, (long) (requests.seconds() * 1e6));
    }
}
