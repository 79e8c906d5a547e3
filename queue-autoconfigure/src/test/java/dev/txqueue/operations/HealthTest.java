package dev.txqueue.operations;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.Finding;
import dev.txqueue.QueueHealth;
import dev.txqueue.autoconfigure.TxQueueEndpoint;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.TcpProxy;
import dev.txqueue.databases.TestDatabase;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.postgresql.PGConnection;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.dao.DataAccessException;

@Execution(ExecutionMode.CONCURRENT)
class HealthTest {

    private final TestDatabase database = TestDatabase.create();
    private final Recorder listener = new Recorder();

    @Test
    void saysThatTheDatabaseIsDownThenReadOnlyAndScrapesNeverWait() throws Exception {
        try (TcpProxy proxy = TcpProxy.to(PostgresServer.shared().port());
                Node node = application(proxy.inFrontOf(database))
                        .settings(Cluster.SOON_GIVEN_UP)
                        .start()) {
            node.queue("unserved").send("x");
            await().until(() -> ready(node) == 1);

            proxy.refuseConnections();
            proxy.cutConnections();
            awaitFinding(node, Finding.Kind.DATABASE_DOWN);
            assertThat(status(node)).isEqualTo(Status.DOWN);
            // A scrape that asked the database would throw or hang.
            await().until(() -> Double.isNaN(ready(node)));
            assertThat(node.bean(TxQueueEndpoint.class).report().queues()).isNull();
            assertThatThrownBy(node.admin()::queues).isInstanceOf(DataAccessException.class);

            alterDatabase("SET default_transaction_read_only = on");
            proxy.acceptConnections();
            await().until(() -> {
                assertThat(status(node)).isEqualTo(Status.DOWN);
                return finding(node, Finding.Kind.DATABASE_READ_ONLY).isPresent();
            });

            alterDatabase("RESET default_transaction_read_only");
            await().until(() -> status(node).equals(Status.UP) && ready(node) == 1);
            await().ignoreExceptions().until(() -> node.queue("q").send("after").id() > 0);
            assertThat(listener.awaitSeen(1)).containsExactly("after");
        }
    }

    @Test
    void aPollerThatKeepsFailingIsDownThoughTheDatabaseAnswers() {
        try (Node node = application(database).start()) {
            database.jdbc()
                    .sql("ALTER TABLE txqueue.lease ADD CONSTRAINT broken CHECK (false)")
                    .update();
            node.queue("q").send("x");

            Finding stalled = awaitFinding(node, Finding.Kind.STALLED_WORKER);
            assertThat(stalled.text()).contains("poller");
            assertThat(stalled.error()).contains("broken");
            assertThat(status(node)).isEqualTo(Status.DOWN);

            database.jdbc()
                    .sql("ALTER TABLE txqueue.lease DROP CONSTRAINT broken")
                    .update();
            await().until(() -> status(node).equals(Status.UP));
        }
    }

    @Test
    void namesTheTransactionThatHoldsBackVacuumAndStaysUp() throws SQLException {
        try (Node node = application(database).start()) {
            try (Connection report = database.dataSource().getConnection();
                    Statement statement = report.createStatement()) {
                statement.execute("SET application_name = 'nightly report'");
                statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 'private'");
                int pid = report.unwrap(PGConnection.class).getBackendPID();

                await().untilAsserted(() -> assertThat(
                                awaitFinding(node, Finding.Kind.OLD_TRANSACTION).text())
                        .contains("Backend " + pid, "nightly report", "open for")
                        .doesNotContain("private"));
                await().until(() -> status(node).equals(Status.UP));
            }
            await().until(() -> finding(node, Finding.Kind.OLD_TRANSACTION).isEmpty());
        }
    }

    @Test
    void startsWithoutTheActuator() {
        application(database)
                .runner()
                .withClassLoader(
                        new FilteredClassLoader("org.springframework.boot.health", "org.springframework.boot.actuate"))
                .run(context -> assertThat(context)
                        .hasSingleBean(QueueHealth.class)
                        .doesNotHaveBean("txQueueHealthIndicator")
                        .doesNotHaveBean("txQueueEndpoint"));
    }

    private Application application(TestDatabase address) {
        return Application.on(address)
                .beans(listener, SimpleMeterRegistry.class)
                .settings("txqueue.metrics.sample-interval=100ms", "management.endpoints.web.exposure.include=txqueue");
    }

    private void alterDatabase(String change) {
        String name = database.jdbc()
                .sql("SELECT current_database()")
                .query(String.class)
                .single();
        database.jdbc()
                .sql("BEGIN READ WRITE; ALTER DATABASE " + name + " " + change + "; COMMIT")
                .update();
    }

    private static double ready(Node node) {
        Gauge gauge = node.bean(MeterRegistry.class)
                .find("txqueue.depth")
                .tags("queue", "unserved", "state", "ready")
                .gauge();
        return gauge == null ? 0 : gauge.value();
    }

    private static Status status(Node node) {
        return node.context()
                .getBean("txQueueHealthIndicator", HealthIndicator.class)
                .health()
                .getStatus();
    }

    private static Finding awaitFinding(Node node, Finding.Kind kind) {
        return await().until(() -> finding(node, kind), Optional::isPresent).orElseThrow();
    }

    private static Optional<Finding> finding(Node node, Finding.Kind kind) {
        return node.bean(QueueHealth.class).findings().stream()
                .filter(it -> it.kind() == kind)
                .findFirst();
    }
}
