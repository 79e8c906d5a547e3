package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Drains a fixed number of messages past a crowd, which is gathered once and serves every round. */
public final class CrowdedDrain implements Scenario {

    private final Crowd crowd;
    private final Route route;
    private final int messages;
    private @Nullable Database kept;
    private long lastOfCrowd;
    private long crowdSize;

    public CrowdedDrain(Crowd crowd, Route route, int messages) {
        this.crowd = crowd;
        this.route = route;
        this.messages = messages;
    }

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        boolean first = kept == null;
        Database database = kept == null ? stage.createDatabase() : kept;
        kept = database;
        if (first) {
            crowd.gather(stage, database);
        }
        stage.openAll(database);
        if (first) {
            lastOfCrowd = database.jdbc()
                    .sql("SELECT coalesce(max(id), 0) FROM txqueue.message")
                    .query(Long.class)
                    .single();
            crowdSize = database.contents().unfinished();
        }
        stage.first().load(Drainer.backlogFor(messages), route);
        database.settle();
        // Or else the writing of a new crowd could fall into a round.
        database.checkpoint();
        Round round = new Drainer(stage, database).drain(messages, length.multipliedBy(2));
        stage.closeAll();
        database.jdbc()
                .sql("DELETE FROM txqueue.message WHERE id > ?")
                .param(lastOfCrowd)
                .update();
        Assert.state(database.contents().unfinished() == crowdSize, "A message ran that should have been held back");
        return round;
    }

    @Override
    public Optional<Scenario> warmUp() {
        return Optional.of(new Drain(route, messages));
    }

    @Override
    public void finish() {
        if (kept != null) {
            kept.drop();
            kept = null;
        }
    }
}
