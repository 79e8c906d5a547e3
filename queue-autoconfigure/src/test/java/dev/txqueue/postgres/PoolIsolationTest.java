package dev.txqueue.postgres;

import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.TestDatabase;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Isolation;

/** The pool sets the isolation level, and Spring knows nothing of it. */
class PoolIsolationTest {

    @Test
    void aPublishAndASignalSeeWhatIsNewerThanTheSnapshot() {
        TestDatabase database = TestDatabase.create();
        try (Node node = Application.on(database)
                .settings(
                        "spring.datasource.hikari.transaction-isolation=TRANSACTION_REPEATABLE_READ",
                        "txqueue.worker.enabled=false")
                .start()) {
            node.transaction(Isolation.DEFAULT).executeWithoutResult(snapshot -> {
                JdbcClient.create(node.bean(DataSource.class))
                        .sql("SELECT 1")
                        .query()
                        .singleValue();
                database.jdbc()
                        .sql("INSERT INTO txqueue.subscription VALUES ('orders', 'late', 0)")
                        .update();
                inBackground(() -> node.queue("flows").dedupKey("k").send("start"))
                        .join();

                node.outbox().publish("orders", "placed");
                assertThat(node.outbox().signal("flows", "k", "go", "now")).isTrue();
            });

            assertThat(node.stats("late").ready()).isOne();
        }
    }
}
