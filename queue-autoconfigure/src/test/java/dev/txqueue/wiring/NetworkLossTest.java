package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TcpProxy;
import dev.txqueue.databases.TcpProxy.Loss;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.Store;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Execution(ExecutionMode.CONCURRENT)
class NetworkLossTest {

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(PostgresServer.shared().port());

    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @AfterEach
    void stopNodesBeforeTheProxy() throws Exception {
        proxy.cutSilencedConnections();
        cluster.close();
    }

    @Test
    void anAckThatFailsIsRetriedAndItsHandlerIsNot() {
        TestDatabase database = TestDatabase.create();
        var listener = new Recorder();
        try (Node node = Application.on(database).beans(listener).start()) {
            database.jdbc().sql("""
                    CREATE SEQUENCE acks;
                    CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$
                    BEGIN
                        IF nextval('public.acks') = 1 THEN RAISE disk_full; END IF;
                        RETURN OLD;
                    END $$;
                    CREATE TRIGGER fail_once BEFORE DELETE ON txqueue.message FOR EACH ROW EXECUTE FUNCTION fail_once()
                    """).update();

            node.queue("q").send("a");

            node.awaitDrained("q");
            assertThat(database.jdbc()
                            .sql("SELECT last_value FROM acks")
                            .query()
                            .singleValue())
                    .isEqualTo(2L);
            assertThat(listener.seen).containsExactly("a");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAckWhoseReplyIsLostDoesNotRepeatItsHandler(Loss loss) {
        var lost = new CompletableFuture<CompletableFuture<Void>>();
        var listener = new Recorder((payload, delivery) -> {
            if (payload.equals("a")) {
                lost.complete(proxy.dropReplyTo(".ack_messages(", loss));
            }
        });
        Node node = startBehindProxy(listener);

        node.queue("q").send("a");
        await().until(lost.thenCompose(dropped -> dropped)::isDone);
        node.queue("q").send("b");

        node.awaitDrained("q");
        assertThat(listener.seen).containsExactly("a", "b");
    }

    @Test
    @Slow
    void aPollThatIsNeverAnsweredGivesBackWhatItLeased() {
        var listener = new Recorder(
                (payload, delivery) -> assertThat(delivery.isRedelivered()).isFalse());
        Node sender = cluster.start();
        sender.queue("q").send("a payload to catch");
        Future<Void> lost =
                proxy.dropReplyTo(HexFormat.of().formatHex("to catch".getBytes(StandardCharsets.UTF_8)), Loss.SILENCE);

        startBehindProxy(listener);

        sender.awaitDrained("q");
        assertThat(lost).isDone();
        assertThat(listener.seen).containsExactly("a payload to catch");
    }

    @Test
    @Slow
    void aSubscriberThatHearsNothingListensAgain() {
        var listener = new Recorder();
        Node sender = cluster.start();
        startBehindProxy(listener);
        List<Long> first = await().until(this::listeningSessions, sessions -> sessions.size() == 1);
        // Only a notification carries the sender's name to another node.
        Future<Void> lost = proxy.dropReplyTo(sender.bean(Store.class).node() + '\n', Loss.SILENCE);

        sender.queue("q").send("a");

        await().until(lost::isDone);
        await().until(() -> !first.containsAll(listeningSessions()));
        assertThat(listener.awaitSeen(1)).containsExactly("a");
    }

    /** With an hour's lease and poll interval, and a driver that sends each statement's text for the proxy to find. */
    private Node startBehindProxy(Recorder listener) {
        return cluster.start(cluster.application()
                .beans(listener)
                .settings(proxy.inFrontOf(cluster.database()).properties())
                .settings(
                        "spring.datasource.hikari.data-source-properties.prepareThreshold=0",
                        "txqueue.worker.poll-interval=1h",
                        "txqueue.defaults.lease-duration=1h",
                        "txqueue.defaults.concurrency=1"));
    }

    private List<Long> listeningSessions() {
        return cluster.longs("""
                SELECT pid FROM pg_stat_activity
                WHERE datname = current_database() AND query LIKE 'LISTEN%' AND state = 'idle'""");
    }
}
