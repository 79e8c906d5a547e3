package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Drains messages from the head of a backlog. A backlog that is deep enough is loaded once and serves every round. */
public final class BacklogDrain implements Scenario {

    private static final Duration LIMIT = Duration.ofMinutes(1);

    private final int depth;
    private final int messages;
    private @Nullable Database kept;

    public BacklogDrain(int depth, int messages) {
        this.depth = depth;
        this.messages = messages;
    }

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = kept == null ? stage.createDatabase() : kept;
        stage.openAll(database);
        if (kept == null) {
            stage.first().load(Drainer.backlogFor(depth), Route.PLAIN);
            database.settle();
        }
        kept = database;
        // A deep backlog cannot help passing a checkpoint, after which writes cost more, so the shallow one does too.
        database.checkpoint();
        Round round = new Drainer(stage, database).drain(messages, LIMIT);
        stage.closeAll();
        if (database.contents().unfinished() < Math.max(depth * 0.9, Drainer.backlogFor(messages))) {
            finish();
        }
        return round;
    }

    @Override
    public Optional<Scenario> warmUp() {
        return Optional.of(new Drain());
    }

    @Override
    public void finish() {
        if (kept != null) {
            kept.drop();
            kept = null;
        }
    }
}
