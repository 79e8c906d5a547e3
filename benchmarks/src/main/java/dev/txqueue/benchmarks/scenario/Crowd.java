package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.database.Rows;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Work that is not due, and should cost the rest nothing. It is put into TxQueue's tables on PostgreSQL. */
public interface Crowd {

    Crowd NONE = (stage, database) -> {};

    /** Finds the nodes closed, and leaves them so. */
    void gather(Stage stage, Database database) throws InterruptedException;

    default Crowd and(Crowd more) {
        return (stage, database) -> {
            gather(stage, database);
            more.gather(stage, database);
        };
    }

    static Crowd schedules(int count) {
        return made((stage, database) -> {
            stage.first().schedule(Queues.OTHER, Instant.now().plus(Duration.ofDays(1)));
            stage.first().startWorkers();
            Waits.noRows(database, "txqueue.schedule_note");
            stage.closeAll();
            Rows.copy(database, "txqueue.schedule_rule", count - 1, Map.of("name", "name || n"));
            Rows.copy(database, "txqueue.schedule_state", count - 1, Map.of("id", "id + n"));
        });
    }

    static Crowd sleepingWorkflows(int count) {
        return made((stage, database) -> {
            stage.first().startWorkers();
            stage.first().send(0, Route.to(Queues.SLEEPERS));
            Waits.resting(database);
            Waits.noRows(database, "txqueue.nudge");
            stage.closeAll();
            Rows.copy(database, "txqueue.message", count - 1, Map.of());
            Rows.copy(database, "txqueue.workflow_record", count - 1, Map.of("workflow_id", "workflow_id + n"));
        });
    }

    static Crowd debounced(int keys) {
        return made((stage, database) ->
                stage.first().load(keys, Route.to(Queues.OTHER).by(Route.Kind.DEBOUNCE)));
    }

    static Crowd pausedGroups(String queue, int groups, int messages) {
        return heldGroups(queue, groups, messages, ":until, 0");
    }

    /** The queue needs a {@code group-rate-limit} of one an hour. */
    static Crowd groupsOutOfPermits(String queue, int groups, int messages) {
        return heldGroups(queue, groups, messages, "0, :until");
    }

    /** It must be the first crowd. Each group's nudge waits for the end of its hold, as it does once a poller has seen it. */
    private static Crowd heldGroups(String queue, int groups, int messages, String hold) {
        return made((stage, database) -> {
            stage.first().load(groups, Route.to(queue).by(Route.Kind.GROUP));
            Rows.copy(database, "txqueue.message", messages / groups - 1, Map.of());
            long until = Tally.now() + TimeUnit.HOURS.toMicros(1);
            database.jdbc().sql("""
                    WITH held AS (UPDATE txqueue.nudge SET due_at = :until RETURNING queue, group_key)
                    INSERT INTO txqueue.queue_group (paused_until, rate_spent, expires_at, queue, group_key)
                    SELECT DISTINCT %s, :until, queue, group_key FROM held""".formatted(hold)).param("until", until).update();
        });
    }

    private static Crowd made(Crowd onOpenNodes) {
        return (stage, database) -> {
            stage.openAll(database);
            onOpenNodes.gather(stage, database);
            stage.closeAll();
            database.settle();
        };
    }
}
