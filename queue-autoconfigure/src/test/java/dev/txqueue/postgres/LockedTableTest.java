package dev.txqueue.postgres;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LockedTableTest {

    /** A wait without a limit would outlast the sender's deadline, and the insert would commit after the send had thrown. */
    @Test
    @Slow
    void aSendOutsideATransactionWaitsForALockedTableInTurns() throws SQLException {
        TestDatabase database = TestDatabase.create();
        try (Node node = Application.on(database)
                        .settings("txqueue.worker.enabled=false")
                        .start();
                Connection holder = database.dataSource().getConnection();
                Statement statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("LOCK TABLE txqueue.message IN SHARE MODE");
            CompletableFuture<SendResult> sent =
                    inBackground(() -> node.outbox().send("q", "a"));

            Set<String> turns = new HashSet<>();
            await().until(() -> {
                turns.addAll(database.jdbc().sql("""
SELECT virtualtransaction FROM pg_locks JOIN pg_database d ON d.oid = database
WHERE NOT granted AND datname = current_database()""").query(String.class).list());
                return turns.size() > 1;
            });
            holder.commit();

            assertThat(sent).succeedsWithin(PATIENCE);
            assertThat(node.stats("q").ready()).isOne();
        }
    }
}
