package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.Optional;

/** Times an operation on many messages at once, with no workers running. */
public record Bulk(Operation operation, Route route, int messages) implements Scenario {

    private static final int MAX_WARM_UP = 100_000;

    public enum Operation {
        SEND,
        REDRIVE,
        PURGE
    }

    @Override
    public Round run(Stage stage, Duration length) {
        Database database = stage.createDatabase();
        Node node = stage.first();
        stage.openAll(database);
        stage.awaitFullPools();
        if (operation != Operation.SEND) {
            node.load(messages, route);
            if (operation == Operation.REDRIVE) {
                database.jdbc()
                        .sql("UPDATE " + database.unfinished()
                                + " SET state = 4, dead_reason = 'REJECTED', died_at = due_at")
                        .update();
            }
            database.settle();
        }
        long start = Tally.now();
        long changed = switch (operation) {
            case SEND -> {
                node.load(messages, route);
                yield messages;
            }
            case REDRIVE -> node.redrive();
            case PURGE -> node.purge();
        };
        long micros = Tally.now() - start;
        int threads = node.peakThreads();
        long left = database.contents().unfinished();
        stage.closeAll();
        database.drop();
        if (changed != messages || left != (operation == Operation.PURGE ? 0 : messages)) {
            throw new IllegalStateException(
                    "%s of %d messages changed %d and left %d".formatted(operation, messages, changed, left));
        }
        return Round.of(Metric.RATE, messages, micros).with(Metric.THREADS, threads);
    }

    @Override
    public Optional<Scenario> warmUp() {
        return Optional.of(new Bulk(operation, route, Math.min(messages, MAX_WARM_UP)));
    }
}
