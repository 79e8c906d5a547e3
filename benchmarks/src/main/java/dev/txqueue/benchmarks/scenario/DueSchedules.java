package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.database.Rows;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.springframework.util.Assert;

/** Times schedules from the moment at which all are due, on a running node, until the last run has ended. */
public record DueSchedules(int count) implements Scenario {

    /** Time to make the schedules and start the workers. */
    private static final Duration NOTICE = Duration.ofSeconds(2);

    /** Makes one schedule through the library, and the rest as copies of it. */
    private void create(Stage stage, Database database, Instant first) {
        stage.first().schedule(Route.ORDERS, first);
        if (stage.entrant().library() == Library.QUARTZ) {
            Rows.copy(database, "qrtz_triggers", count - 1, Map.of("trigger_name", "trigger_name || n"));
            Rows.copy(database, "qrtz_simple_triggers", count - 1, Map.of("trigger_name", "trigger_name || n"));
        } else {
            Rows.copy(database, "txqueue.schedule_rule", count - 1, Map.of("name", "name || n"));
            Rows.copy(database, "txqueue.schedule_note", count - 1, Map.of("schedule_id", "schedule_id + n"));
        }
    }

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = stage.createDatabase();
        stage.openAll(database);
        stage.awaitFullPools();
        Instant due = Instant.now().plus(NOTICE).truncatedTo(ChronoUnit.MILLIS);
        create(stage, database, due);
        database.settle();
        long start = Math.max(due.toEpochMilli() * 1_000, Tally.now());
        stage.first().startWorkers();
        long micros = Waits.finished(stage.first(), database, count) - start;
        Assert.state(stage.first().handled().count() == count, "A schedule ran twice");
        stage.closeAll();
        database.drop();
        return Round.of(Metric.RUNS, count, micros);
    }
}
