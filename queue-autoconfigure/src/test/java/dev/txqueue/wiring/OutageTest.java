package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import dev.txqueue.Attempt;
import dev.txqueue.Finding;
import dev.txqueue.Lease;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.NodeLog;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

@Execution(ExecutionMode.CONCURRENT)
class OutageTest {

    /** Long enough for a node to take a late answer for an outage. */
    private static final Duration STALL = Duration.ofSeconds(3);

    private static final String NOW = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
    private static final String END_LEASES = "UPDATE txqueue.lease SET expires_at = " + NOW;

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(PostgresServer.shared().port());

    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @AfterEach
    void stopNodesBeforeTheProxy() throws Exception {
        cluster.close();
    }

    @Test
    void workResumesAfterTheDatabaseIsDownAndThenReadOnly() {
        var listener = new Recorder((payload, delivery) -> {
            if (payload.equals("long") && !delivery.isRedelivered()) {
                Recorder.runUntilStopped(delivery);
            }
        });
        try (NodeLog log = new NodeLog()) {
            Node node = log.follow(() -> cluster.start(behindProxy()
                    .beans(listener)
                    .settings(
                            Cluster.SOON_GIVEN_UP,
                            "txqueue.metrics.sample-interval=200ms",
                            Cluster.SOON_RENEWED,
                            "txqueue.defaults.history-retention=1h")));
            long id = node.queue("q").send("long").id();
            listener.awaitSeen(1);

            disconnect();
            awaitHealth(node, STALL, Status.DOWN, Finding.Kind.DATABASE_DOWN);
            await().until(
                            () -> cluster.longs("SELECT expires_at FROM ${t}lease WHERE expires_at > " + NOW),
                            List::isEmpty);
            setReadOnly(true);
            proxy.acceptConnections();
            awaitHealth(node, Duration.ofSeconds(2), Status.DOWN, Finding.Kind.DATABASE_READ_ONLY);
            setReadOnly(false);
            awaitHealth(node, Duration.ZERO, Status.UP);

            await().ignoreExceptions().until(() -> node.queue("q").send("after") != null);
            node.awaitDrained("q");
            assertThat(listener.seen).containsExactlyInAnyOrder("long", "long", "after");
            assertThat(node.find(id).deliveries())
                    .as("no crash and no failure")
                    .extracting(Attempt::error)
                    .containsOnlyNulls();
            assertThat(log.warnings().stream()
                            .collect(Collectors.groupingBy(OutageTest::subject, Collectors.counting())))
                    .isNotEmpty()
                    .allSatisfy((subject, lines) ->
                            assertThat(lines).as(subject).isLessThanOrEqualTo(subject.startsWith("TxQueue") ? 3 : 12));
        }
    }

    @Test
    void aStallThatEndsWithoutAnErrorEarnsAGrace() throws SQLException {
        Node sweeping = cluster.start();
        Lease lease = leaseOne();

        try (Connection connection = cluster.database().dataSource().getConnection();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("LOCK TABLE txqueue.lease");
            await().during(STALL)
                    .until(() -> !cluster.longs(
                                    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'")
                            .isEmpty());
            // Only now, since a reclaim that is waiting may take a lease that had run out before it began.
            statement.execute(END_LEASES);
            connection.commit();
        }

        await().during(Duration.ofSeconds(1)).until(() -> sweeping.stats("q").running() == 1);
        assertThat(lease.ack()).isTrue();
    }

    @Test
    void aReceiverThatHadToWaitForTheDatabaseGivesTheSameGrace() throws Exception {
        QueueReceiver receiver = cluster.start(behindProxy().settings("txqueue.worker.enabled=false"))
                .bean(QueueReceiver.class);
        Lease lease = leaseOne();

        disconnect();
        cluster.update(END_LEASES);
        Future<List<Lease>> received = inBackground(
                () -> await().ignoreExceptions().until(() -> receiver.receive("q", 1, PATIENCE), Objects::nonNull));
        await().during(STALL).until(() -> !received.isDone());
        proxy.acceptConnections();

        assertThat(received.get()).isEmpty();
        assertThat(lease.ack()).isTrue();
    }

    @Test
    @Slow
    void failuresThatNeverEndDoNotKeepADeadNodesMessage() {
        cluster.start(behindProxy());
        Lease abandoned = leaseOne();
        proxy.cutConnections();
        cluster.update(END_LEASES);

        await().pollInterval(Duration.ofMillis(700)).until(() -> {
            proxy.cutConnections();
            return cluster.rows("lease") == 0;
        });

        assertThat(abandoned.ack()).isFalse();
    }

    private Application behindProxy() {
        return cluster.application()
                .settings(proxy.inFrontOf(cluster.database()).properties());
    }

    /** By a node that has no part in the outage, and neither renews nor sweeps. */
    private Lease leaseOne() {
        Node holder = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));
        holder.queue("q").send("a");
        return holder.bean(QueueReceiver.class)
                .receive("q", 1, Duration.ofHours(1))
                .get(0);
    }

    private void disconnect() {
        proxy.refuseConnections();
        proxy.cutConnections();
    }

    /** As on a standby, a connection that was made meanwhile stays read-only. */
    private void setReadOnly(boolean readOnly) {
        String name = cluster.database()
                .jdbc()
                .sql("SELECT current_database()")
                .query(String.class)
                .single();
        cluster.database()
                .jdbc()
                .sql("BEGIN READ WRITE; ALTER DATABASE %s SET default_transaction_read_only = %s; COMMIT"
                        .formatted(name, readOnly))
                .update();
    }

    private static void awaitHealth(Node node, Duration during, Status status, Finding.Kind... findings) {
        await().during(during).untilAsserted(() -> {
            assertThat(node.bean(HealthIndicator.class).health().getStatus()).isEqualTo(status);
            assertThat(node.bean(QueueHealth.class).findings())
                    .extracting(Finding::kind)
                    .containsAll(List.of(findings));
        });
    }

    /** The part of a line that says who has a problem, without its cause. */
    private static String subject(ILoggingEvent line) {
        return line.getFormattedMessage().startsWith("TxQueue")
                ? line.getFormattedMessage().split(":", 2)[0]
                : line.getMessage();
    }
}
