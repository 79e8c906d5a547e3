package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.NodeLog;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Sessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;

@OnEveryDatabase
class StoppedContextTest {

    @Test
    void aStoppedContextHoldsNoConnectionAndStartsAgain(Cluster cluster) throws SQLException {
        Opened opened = new Opened(cluster.database().dataSource());
        Node node = cluster.start(cluster.application().beans(opened.pool(), Doubler.class));
        assertThat(node.queue("q").request(1, Integer.class, PATIENCE).join()).isEqualTo(2);
        assertThat(opened.stillOpen()).isPositive();

        // An in-memory database would end with its last connection.
        int kept = cluster.database().url().startsWith("jdbc:h2:mem:") ? 1 : 0;
        node.context().stop();
        assertThat(opened.stillOpen()).isEqualTo(kept);

        node.queue("q").send(2);
        await().until(() -> opened.stillOpen() == kept);
        assertThat(node.stats("q").ready()).isOne();

        node.context().start();
        assertThat(node.queue("q").request(3, Integer.class, PATIENCE).join()).isEqualTo(6);
        node.awaitDrained("q");
        assertThat(node.stats("q").dead()).isZero();
    }

    @Test
    void closingUnderARunningStatementLogsNoWarning(Cluster cluster) {
        try (NodeLog log = new NodeLog()) {
            var inUse = new CompletableFuture<Boolean>();
            var closed = new CompletableFuture<Boolean>();
            var call = new AtomicReference<CompletableFuture<Long>>();
            try (Node node = log.follow(() -> {
                Node started = cluster.start();
                Sessions side = started.bean(Store.class).side();
                call.set(inBackground(
                        () -> side.call(session -> inUse.complete(true) && closed.join() ? session.now() : 0)));
                return started;
            })) {
                assertThat(inUse).succeedsWithin(PATIENCE);
            } finally {
                closed.complete(true);
            }

            assertThat(call.get()).failsWithin(PATIENCE);
            assertThat(log.warnings()).noneMatch(line -> line.getLoggerName().startsWith("com.zaxxer"));
        }
    }

    static class Doubler {

        @QueueListener("q")
        int twice(int number) {
            return 2 * number;
        }
    }

    /** Remembers the connections that it has opened. */
    private static final class Opened extends DelegatingDataSource {

        private final List<Connection> connections = new CopyOnWriteArrayList<>();

        Opened(DataSource database) {
            super(database);
        }

        /** One that the application never starts, so every connection is TxQueue's. */
        HikariDataSource pool() {
            HikariDataSource pool = new HikariDataSource();
            pool.setDataSource(this);

            return pool;
        }

        @Override
        public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            connections.add(connection);
            return connection;
        }

        int stillOpen() throws SQLException {
            int open = 0;
            for (Connection connection : connections) {
                open += connection.isClosed() ? 0 : 1;
            }
            return open;
        }
    }
}
