package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.NodeLog;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.annotation.Transactional;

@Execution(ExecutionMode.CONCURRENT)
class PgBouncerTest {

    private static final String SESSION_STATE = """
            SELECT name || '=' || setting FROM pg_settings WHERE source = 'session' AND setting <> reset_val
                AND name NOT IN ('application_name', 'TimeZone', 'DateStyle', 'client_encoding', 'transaction_isolation')
            UNION ALL SELECT 'runs at ' || current_setting('transaction_isolation') FROM pg_settings
                WHERE name = 'default_transaction_isolation' AND reset_val <> current_setting('transaction_isolation')
            UNION ALL SELECT 'LISTEN ' || channel FROM pg_listening_channels() channel
            UNION ALL SELECT 'lock ' || objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
            UNION ALL SELECT statement FROM pg_prepared_statements
            """;

    @ParameterizedTest
    @ValueSource(strings = {"read committed", "serializable"})
    void nodesMigrateAndWorkWithoutSessionState(String isolation, @TempDir Path directory) throws Exception {
        TestDatabase database = TestDatabase.create();
        database.jdbc().sql("CREATE TABLE effect (queue text, name text)").update();
        database.jdbc()
                .sql("ALTER DATABASE %s SET default_transaction_isolation = '%s'"
                        .formatted(database.url().replaceFirst(".*/", ""), isolation))
                .update();
        List<String> orders =
                IntStream.range(100, 150).mapToObj(Integer::toString).toList();
        try (PgBouncer pooler = new PgBouncer(database, directory);
                NodeLog log = new NodeLog()) {
            Application application = Application.on(pooler.database)
                    .beans(new Seen(), Effects.class)
                    .settings(
                            "spring.datasource.hikari.maximum-pool-size=4",
                            "txqueue.worker.poll-interval=100ms",
                            "txqueue.defaults.retry.initial-delay=10ms",
                            "txqueue.defaults.retry.max-attempts=50",
                            "txqueue.queues.prices.cluster-concurrency=1");
            try (Node sender = log.follow(application.settings("txqueue.worker.enabled=false")::start);
                    Node first = log.follow(application.beans(Listeners.class)::start);
                    Node second = log.follow(application.beans(Listeners.class)::start)) {
                sender.transaction()
                        .executeWithoutResult(
                                status -> sender.outbox().topic("orders").sendAll(orders));
                sender.queue("ordered").orderingKey("k").sendAll(orders);

                assertThat(sender.queue("prices")
                                .request(21, Integer.class, PATIENCE)
                                .join())
                        .isEqualTo(42);
                first.awaitDrained("billing");
                second.awaitDrained("ordered");
                assertThat(sender.effects().of("billing")).isEqualTo(orders);
                assertThat(sender.seen().on("ordered")).isEqualTo(orders);

                Sessions own = sender.bean(Store.class).side();
                assertThat(own.call(PgBouncerTest::isolation)).isEqualTo("read committed");
                assertThat(own.transact(PgBouncerTest::isolation)).isEqualTo("read committed");
                assertThatThrownBy(() -> own.call(session ->
                                jdbc(session).sql("SELECT 1 / 0").query().singleValue()))
                        .hasMessageContaining("division by zero");
            }

            // At SERIALIZABLE, the listener's own transactions may conflict.
            String expected =
                    isolation.equals("serializable") ? "on billing failed attempt" : "on billing failed attempt 1";
            assertThat(log.warnings())
                    .allSatisfy(line -> assertThat(line.getFormattedMessage()).contains(expected));
            assertThat(stateOfAllSessions(pooler.database, PgBouncer.SERVER_CONNECTIONS))
                    .isEmpty();
        }
    }

    private static String isolation(Session session) {
        return jdbc(session)
                .sql("SELECT current_setting('transaction_isolation')")
                .query(String.class)
                .single();
    }

    private static JdbcClient jdbc(Session session) {
        return JdbcClient.create(new SingleConnectionDataSource(session.connection(), true));
    }

    /** Each open transaction pins one more of the server's connections. */
    private static List<String> stateOfAllSessions(TestDatabase pooled, int sessions) throws SQLException {
        try (Connection connection = pooled.dataSource().getConnection()) {
            connection.setAutoCommit(false);
            List<String> state = new ArrayList<>(JdbcClient.create(new SingleConnectionDataSource(connection, true))
                    .sql(SESSION_STATE)
                    .query(String.class)
                    .list());
            if (sessions > 1) {
                state.addAll(stateOfAllSessions(pooled, sessions - 1));
            }
            return state;
        }
    }

    static class Listeners {

        private final Seen seen;
        private final Effects effects;

        Listeners(Seen seen, Effects effects) {
            this.seen = seen;
            this.effects = effects;
        }

        @Transactional
        @QueueListener(value = "billing", topic = "orders")
        void bill(String order, Delivery delivery) throws IOException {
            effects.write("billing", order);
            delivery.checkpoint(order);
            if (order.equals("100") && delivery.attempt() == 1) {
                throw new IOException("once");
            }
        }

        @QueueListener("ordered")
        void follow(String order) {
            seen.add("ordered", order);
        }

        @QueueListener("prices")
        int price(int amount) {
            return 2 * amount;
        }
    }
}
