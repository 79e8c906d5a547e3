package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.node.Node;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for work to end, and fails a round in which it does not. */
final class Waits {

    private static final Duration LONGEST = Duration.ofMinutes(2);

    private Waits() {}

    /** Waits for this many handler starts and then for the last ack, and returns the time that is over by then. */
    static long finished(Node node, Database database, long handlers) throws InterruptedException {
        until(() -> node.handled().count() >= handlers, "Not every handler started");
        until(() -> database.contents().unfinished() == 0, "Not every message was acked");
        return Tally.now();
    }

    /** Waits until each of TxQueue's workflows has come to a wait. */
    static void resting(Database database) throws InterruptedException {
        until(() -> due(database) == 0, "Not every workflow came to its wait");
    }

    static void noRows(Database database, String table) throws InterruptedException {
        until(
                () -> database.jdbc()
                                .sql("SELECT count(*) FROM " + table)
                                .query(Long.class)
                                .single()
                        == 0,
                table + " did not empty");
    }

    /** TxQueue's messages that are running or ready to. */
    static long due(Database database) {
        return database.jdbc()
                .sql("SELECT count(*) FROM " + database.unfinished() + " WHERE state = 1 OR state = 0 AND due_at <= ?")
                .param(Tally.now())
                .query(Long.class)
                .single();
    }

    static void until(BooleanSupplier condition, String failure) throws InterruptedException {
        long deadline = System.nanoTime() + LONGEST.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException(failure + " within " + LONGEST.toSeconds() + " s");
            }
            Thread.sleep(5);
        }
    }
}
