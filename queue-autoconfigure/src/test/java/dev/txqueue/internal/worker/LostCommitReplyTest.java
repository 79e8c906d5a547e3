package dev.txqueue.internal.worker;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.TcpProxy;
import dev.txqueue.databases.TcpProxy.Loss;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.observation.Outcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;

/** A transactional batch that fails is run again in halves, but not if all that failed was the reply to its commit. */
class LostCommitReplyTest {

    private static final List<String> BATCH = List.of("a", "b", "c", "d");

    private final TestDatabase database = TestDatabase.create();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(PostgresServer.shared().port());

    /** The notice marks the reply to the listener's commit, and the lock lets a test hold that commit up. */
    @BeforeEach
    void createTable() {
        database.jdbc().sql("""
                CREATE TABLE effect (messages int);
                CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN
                    RAISE NOTICE 'committing an effect';
                    PERFORM pg_advisory_xact_lock(1);
                    RETURN NULL;
                END $$;
                CREATE CONSTRAINT TRIGGER announce AFTER INSERT ON effect INITIALLY DEFERRED
                FOR EACH ROW EXECUTE FUNCTION announce()""").update();
    }

    @Test
    void aBatchThatHasCommittedIsNotDeliveredAgain() {
        try (Node node = start()) {
            sendAndLoseTheReply(node);
            await().until(() -> !effects().isEmpty());

            proxy.cutSilencedConnections();

            assertDeliveredOnce(node);
        }
    }

    @Test
    void aBatchThatIsStillCommittingIsNotDeliveredAgain() throws SQLException {
        try (Node node = start()) {
            try (Connection holdUp = database.dataSource().getConnection()) {
                holdUp.createStatement().execute("SELECT pg_advisory_lock(1)");
                sendAndLoseTheReply(node);

                proxy.cutSilencedConnections();

                await().during(Duration.ofSeconds(1)).until(() -> effects().isEmpty());
            }
            assertDeliveredOnce(node);
        }
    }

    private Node start() {
        return Application.on(proxy.inFrontOf(database)).beans(Listener.class).start();
    }

    private void sendAndLoseTheReply(Node node) {
        Future<Void> lost = proxy.dropReplyTo("committing an effect", Loss.SILENCE);
        node.queue("q").sendAll(BATCH);
        await().until(lost::isDone);
    }

    private void assertDeliveredOnce(Node node) {
        QueueMeters.OfQueue meters = node.bean(QueueMeters.class).of("q");
        await().until(() -> meters.count(Outcome.LEASE_LOST) == BATCH.size());
        assertThat(node.bean(Listener.class).calls()).containsExactly(BATCH);
        assertThat(effects()).containsExactly(BATCH.size());
    }

    private List<Integer> effects() {
        return database.jdbc().sql("TABLE effect").query(Integer.class).list();
    }

    static class Listener {

        private final List<List<String>> calls = new CopyOnWriteArrayList<>();
        private final JdbcClient jdbc;

        Listener(DataSource dataSource) {
            this.jdbc = JdbcClient.create(dataSource);
        }

        @QueueListener(value = "q", batchSize = 10)
        @Transactional
        public void handle(List<String> batch) {
            calls.add(batch);
            jdbc.sql("INSERT INTO effect VALUES (?)").param(batch.size()).update();
        }

        public List<List<String>> calls() {
            return calls;
        }
    }
}
