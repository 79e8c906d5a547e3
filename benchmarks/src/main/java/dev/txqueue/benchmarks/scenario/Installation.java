package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Metric;

/**
 * What an operator might find: schedules, a sleeping workflow, and queues of one size that nothing serves. Of their
 * messages, a tenth wait in groups and a hundredth are dead letters. History holds a tenth as many again.
 */
public record Installation(int queues, int messages, int schedules) implements Crowd {

    static final String QUEUE = "queue-1";

    public String label() {
        return "%s queues, %s messages and %s schedules"
                .formatted(Metric.format(queues), Metric.format(messages), Metric.format(schedules));
    }

    @Override
    public void gather(Stage stage, Database database) throws InterruptedException {
        Crowd.schedules(schedules).gather(stage, database);
        stage.open(stage.first(), database, Listener.FEATURES);
        stage.first().startWorkers();
        stage.first().send(0, Route.to(Queues.SLEEPERS));
        Waits.resting(database);
        Waits.noRows(database, "txqueue.nudge");
        stage.closeAll();
        // Each is a copy of the workflow's message. Its place in its queue decides its state.
        database.jdbc()
                .sql("""
                INSERT INTO txqueue.message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, type, codec,
                                             group_key, died_at, dead_reason, last_error, payload)
                SELECT enqueued_at, enqueued_at, kind.state, priority, tier, false, 'queue-' || q, type, codec,
                       CASE kind.state WHEN 3 THEN 'tenant-' || place % 7 END, CASE kind.state WHEN 4 THEN enqueued_at END,
                       CASE kind.state WHEN 4 THEN 'REJECTED' END, CASE kind.state WHEN 4 THEN 'Not sold any more' END, payload
                FROM txqueue.message, generate_series(1, :each) place, generate_series(1, :queues) q,
                     LATERAL (SELECT CASE WHEN place % 100 = 1 THEN 4 WHEN place % 10 = 0 THEN 3 ELSE 0 END) AS kind (state)""")
                .param("each", messages / queues)
                .param("queues", queues)
                .update();
        database.jdbc().sql("""
                INSERT INTO txqueue.history (id, enqueued_at, due_at, ended_at, keep_until, attempts, priority, queue, type, codec, payload)
                SELECT nextval('txqueue.message_id'), enqueued_at, due_at, due_at, due_at + 86400000000, 0, priority, queue, type, codec, payload
                FROM txqueue.message WHERE state = 3""").update();
        database.settle();
    }
}
