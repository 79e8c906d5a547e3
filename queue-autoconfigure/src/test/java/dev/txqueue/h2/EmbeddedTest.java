package dev.txqueue.h2;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.HandLeases;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.store.lease.Leasing;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class EmbeddedTest {

    /** None has DB_CLOSE_DELAY, and the application's own pool never opens a connection. */
    @ParameterizedTest
    @ValueSource(strings = {"", ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE", ";MODE=MySQL;IGNORECASE=TRUE"})
    void anInMemoryDatabaseLastsAsLongAsTheApplication(String options) {
        Application application = on("mem:" + UUID.randomUUID() + options);
        Recorder listener = new Recorder();
        try (Node node = application.beans(listener).start()) {
            node.queue("q").orderingKey("k").dedupKey("key").send("first");
            node.queue("q").orderingKey("k").dedupKey("KEY").send("second");
            assertThat(listener.awaitSeen(2)).containsExactly("first", "second");
            node.awaitDrained("q");
        }
        assertIsGone(application);
    }

    @Test
    void groupsAndQueuesThatDifferInCaseStayApartWhereTheDatabaseIgnoresIt() {
        Application application = on("mem:" + UUID.randomUUID() + ";IGNORECASE=TRUE");
        try (Node node =
                application.settings("txqueue.defaults.group-concurrency=1").start()) {
            for (String group : List.of("Acme", "acme")) {
                node.queue("tenants").group(group).send(group);
                assertThat(node.bean(QueueReceiver.class).receive("tenants", 10, PATIENCE))
                        .map(lease -> lease.payload(String.class))
                        .containsExactly(group);
            }

            node.outbox().send("Q", "first");
            node.outbox().send("q", "second");
            node.queue("Q").group("g").send("nudged");
            Store store = node.bean(Store.class);
            assertThat(store.side()
                            .call(session -> store.leasing().sweep(session, List.of("q")))
                            .heads())
                    .map(Leasing.Head::queue)
                    .containsExactly("q");
        }
    }

    /** Given a condition on the queue as well, H2 would rather scan that queue's backlog. */
    @Test
    void aLeaseFindsMessagesByTheirIds() throws SQLException {
        TestDatabase database = TestDatabase.h2();
        try (Node node = Application.on(database).start();
                Connection connection = database.dataSource().getConnection()) {
            node.queue("q").group("acme").sendAll(Collections.nCopies(20, "job"));
            database.jdbc().sql("SET QUERY_STATISTICS TRUE").update();
            HandLeases leases = new HandLeases(node);
            assertThat(leases.lease(leases.request(10, Long.MAX_VALUE).withFollowers(5))
                            .followers())
                    .hasSize(5);

            List<String> byIds = database.jdbc()
                    .sql(
                            "SELECT sql_statement FROM information_schema.query_statistics WHERE sql_statement LIKE '%WHERE id IN (?,%'")
                    .query(String.class)
                    .list();
            assertThat(byIds).hasSizeGreaterThan(3).allSatisfy(statement -> {
                try (ResultSet plan =
                        connection.prepareStatement("EXPLAIN " + statement).executeQuery()) {
                    plan.next();
                    assertThat(plan.getString(1)).contains("PRIMARY_KEY");
                }
            });
        }
    }

    @Test
    void aConnectionThatIsInUseAtShutdownDoesNotKeepTheDatabaseOpen() {
        Application application = on("mem:" + UUID.randomUUID());
        var inUse = new CompletableFuture<Boolean>();
        var done = new CompletableFuture<Boolean>();
        try {
            try (Node node = application.start()) {
                inBackground(() -> node.bean(Store.class).side().call(session -> inUse.complete(true) && done.join()));
                assertThat(inUse).succeedsWithin(PATIENCE);
            }
            assertIsGone(application);
        } finally {
            done.complete(true);
        }
    }

    @Test
    void aFileKeepsMessagesOverARestart(@TempDir Path directory) {
        Application application = on("file:" + directory.resolve("shop"));
        try (Node node = application.start()) {
            node.outbox().send("q", "kept");
        }
        Recorder listener = new Recorder();
        try (Node node = application
                .settings("txqueue.schema.mode=validate")
                .beans(listener)
                .start()) {
            node.awaitDrained("q");
            assertThat(listener.seen).containsExactly("kept");
        }
    }

    @Test
    void theClockMovesInsideATransaction() {
        try (Node node = Application.on(TestDatabase.h2()).start()) {
            List<Long> ids = node.transaction().execute(status -> {
                long first = node.outbox().send("q", "first").id();
                Instant later = Instant.now().plusMillis(50);
                await().until(() -> Instant.now().isAfter(later));
                return List.of(first, node.outbox().send("q", "second").id());
            });
            assertThat(node.find(ids.get(1)).enqueuedAt())
                    .isAfter(node.find(ids.get(0)).enqueuedAt().plusMillis(40));
        }
    }

    @Test
    void aDatabasePrivateToEachConnectionIsRefused() {
        on("mem:").runner().run(context -> assertThat(context).getFailure().hasStackTraceContaining("Give it a name"));
    }

    private static void assertIsGone(Application application) {
        application
                .settings("txqueue.schema.mode=validate")
                .runner()
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("is missing"));
    }

    private static Application on(String location) {
        return Application.on(new TestDatabase("jdbc:h2:" + location, "sa", ""));
    }
}
