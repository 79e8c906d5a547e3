package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.NodeLog;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.databases.MariaDbServer;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Settings of drivers and servers that applications have for reasons of their own. */
@Slow
@Execution(ExecutionMode.CONCURRENT)
class DriverSettingsTest {

    private static final List<String> ORDERS = List.of("1 \\ ' \" ?", "2", "3", "4", "5", "6");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "prepareThreshold=-1",
                "preferQueryMode=simple",
                "reWriteBatchedInserts=true&stringtype=unspecified&defaultRowFetchSize=2&binaryTransfer=false",
                "autosave=always&cleanupSavepoints=true&readOnlyMode=always",
                "options=-c%20standard_conforming_strings=off%20-c%20bytea_output=escape%20-c%20search_path=",
                "options=-c%20default_transaction_isolation=serializable%20-c%20transform_null_equals=on%20-c%20array_nulls=off"
            })
    void postgres(String setting) {
        TestDatabase database = with(TestDatabase.create(), setting);
        assertWorks(database);

        assertThat(database.jdbc()
                        .sql("SELECT duplicate FROM txqueue.send('sales', '1')")
                        .query(Boolean.class)
                        .single())
                .isFalse();
        assertThatThrownBy(() -> database.jdbc()
                        .sql("SELECT txqueue.send(' sales', '1')")
                        .query()
                        .singleValue())
                .hasMessageContaining("white space");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        MARIADB | useServerPrepStmts=true
        MARIADB | useBulkStmts=true&useAffectedRows=true&tinyInt1isBit=false&useCatalogTerm=SCHEMA
        MARIADB | sessionVariables=sql_safe_updates=1
        MARIADB | sessionVariables=sql_mode='ANSI,NO_BACKSLASH_ESCAPES,TRADITIONAL,ONLY_FULL_GROUP_BY'
        MARIADB | sessionVariables=sql_mode='',auto_increment_increment=7,sql_auto_is_null=1
        MARIADB | sessionVariables=sql_mode=ORACLE
        MYSQL   | rewriteBatchedStatements=true&useAffectedRows=true&sessionVariables=auto_increment_increment=7
        MYSQL   | useServerPrepStmts=true&cachePrepStmts=true&useLocalSessionState=true&databaseTerm=SCHEMA
        """)
    void mariaDb(MariaDbServer.Driver driver, String setting) {
        assertWorks(with(MariaDbServer.shared().createDatabase(driver), setting));
    }

    @Test
    void aModeThatCannotStoreEmptyTextIsRefusedByName() {
        TestDatabase database = MariaDbServer.shared().createDatabase(MariaDbServer.Driver.MARIADB);
        Application.on(with(database, "sessionVariables=sql_mode=EMPTY_STRING_IS_NULL"))
                .runner()
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("EMPTY_STRING_IS_NULL"));
    }

    @Test
    void aSendFromSqlCanBePreparedAndCommittedLater() throws Exception {
        try (PostgresServer server = PostgresServer.embedded(Map.of("max_prepared_transactions", "2"))) {
            TestDatabase database = server.createDatabase();
            Recorder listener = new Recorder();
            try (Node node = Application.on(database).beans(listener).start();
                    Connection connection = database.dataSource().getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("BEGIN");
                statement.execute("SELECT txqueue.send('q', '\"a\"')");
                statement.execute("PREPARE TRANSACTION 'order'");
                assertThat(node.stats("q").ready()).isZero();
                statement.execute("COMMIT PREPARED 'order'");

                assertThat(listener.awaitSeen(1)).containsExactly("a");
            }
        }
    }

    @Test
    void aLentConnectionGetsItsSettingsBack() throws SQLException {
        TestDatabase database = with(
                MariaDbServer.shared().createDatabase(MariaDbServer.Driver.MARIADB),
                "sessionVariables=sql_safe_updates=1");
        String state = """
    SELECT concat_ws(' ', @@sql_safe_updates, @@tx_isolation, @@wait_timeout, @@net_write_timeout, @@lock_wait_timeout,
        @@innodb_lock_wait_timeout, (SELECT group_concat(variable_name) FROM information_schema.user_variables WHERE variable_value IS NOT NULL))
    """;
        try (BasicDataSource pool = new BasicDataSource()) {
            pool.setUrl(database.url());
            pool.setUsername(database.username());
            pool.setPassword(database.password());
            pool.setMaxTotal(20);
            pool.setMaxIdle(20);
            try (Node node = Application.on(database)
                    .beans(new DelegatingDataSource(pool), new Seen(), Listeners.class)
                    .start()) {
                node.queue("ordered").send("a");
                node.awaitDrained("ordered");
            }
            await().until(() -> pool.getNumActive() == 0);

            String untouched = database.jdbc().sql(state).query(String.class).single();
            List<Connection> all = new ArrayList<>();
            while (pool.getNumIdle() > 0) {
                all.add(pool.getConnection());
            }
            assertThat(all).isNotEmpty().allSatisfy(connection -> {
                try (connection) {
                    assertThat(JdbcClient.create(new SingleConnectionDataSource(connection, true))
                                    .sql(state)
                                    .query(String.class)
                                    .single())
                            .isEqualTo(untouched);
                }
            });
        }
    }

    private static TestDatabase with(TestDatabase database, String setting) {
        return new TestDatabase(database.url() + "?" + setting, database.username(), database.password());
    }

    private static void assertWorks(TestDatabase database) {
        Application application = Application.on(database)
                .beans(new Seen(), Listeners.class)
                .settings(
                        "txqueue.worker.poll-interval=100ms",
                        "txqueue.metrics.sample-interval=100ms",
                        "txqueue.defaults.history-retention=1ms",
                        "txqueue.defaults.retry.initial-delay=10ms",
                        "txqueue.queues.work.rate-limit=1000/s",
                        "txqueue.queues.work.cluster-concurrency=4");
        try (NodeLog log = new NodeLog();
                Node node = log.follow(application::start)) {
            CompletableFuture<Boolean> used = inBackground(() -> useEverything(node));
            await().failFast(() -> assertQuiet(log)).until(used::isDone);
            used.join();
            assertQuiet(log);
        }
        application.settings("txqueue.schema.mode=validate").start().close();
    }

    private static void assertQuiet(NodeLog log) {
        assertThat(log.warnings())
                .filteredOn(line -> line.getLoggerName().startsWith("dev.txqueue"))
                .extracting(ILoggingEvent::getFormattedMessage)
                .allMatch(line -> line.contains(" on failing "));
    }

    private static boolean useEverything(Node node) {
        QueueAdmin admin = node.admin();
        node.transaction()
                .executeWithoutResult(
                        status -> node.queue("ordered").orderingKey("k").sendAll(ORDERS));
        node.outbox().topic("orders").group("g").header("empty", "").sendAll(ORDERS);
        assertThat(node.queue("work").request("7", String.class, PATIENCE).join())
                .isEqualTo("7!");
        node.awaitDrained("ordered");
        node.awaitDrained("work");
        assertThat(node.seen().on("ordered")).isEqualTo(ORDERS);
        assertThat(node.seen().on("work")).hasSize(7).containsAll(ORDERS);

        long failing = node.queue("failing").orderingKey("k").send("a").id();
        assertThat(node.awaitLetter("failing").id()).isEqualTo(failing);
        assertThat(node.find(failing).log())
                .extracting(MessageDetails.LogLine::text)
                .containsExactly("", "");
        assertThat(admin.deadLetterGroups("failing")).isNotNull();
        assertThat(admin.redriveAll("failing")).isOne();
        node.awaitLetter("failing");
        assertThat(admin.discardAll("failing")).isOne();

        List<SendResult> idle = node.queue("idle")
                .delay(Duration.ofHours(1))
                .ttl(Duration.ofHours(1))
                .sendAll(ORDERS);
        assertThat(idle).extracting(result -> node.find(result.id()).payload()).endsWith("\"5\"", "\"6\"");
        assertThat(admin.runNow(idle.get(0).id())).isTrue();
        admin.cancel(idle.get(1).id());
        assertThat(node.queue("idle").dedupKey("d").send("a").duplicate()).isFalse();
        assertThat(node.queue("idle").dedupKey("d").send("a").duplicate()).isTrue();
        admin.pause("idle");
        admin.pause("idle");
        admin.resume("idle");
        for (int call = 0; call < 3; call++) {
            assertThat(node.stats("idle"))
                    .extracting(QueueStats::ready, QueueStats::scheduled)
                    .containsExactly(2L, 4L);
            assertThat(admin.queues()).extracting(QueueSummary::name).contains("idle");
            assertThat(admin.browse(MessageFilter.inQueue("idle"), null, 10).messages())
                    .hasSize(6);
        }
        assertThat(admin.purge("idle")).isEqualTo(6);
        await().until(() -> !node.seen().on("ticks").isEmpty() && admin.nodes().size() == 1);
        assertThat(admin.unsubscribe("orders", "work")).isTrue();
        return true;
    }

    static class Listeners {

        private final Seen seen;

        Listeners(Seen seen) {
            this.seen = seen;
        }

        @QueueListener(value = "work", topic = "orders")
        String work(String order, Delivery delivery) {
            delivery.checkpoint(order);
            delivery.progress(1, 2);
            seen.add("work", order);
            return order + "!";
        }

        @QueueListener("ordered")
        @Transactional(isolation = Isolation.READ_COMMITTED)
        void follow(String order) {
            seen.add("ordered", order);
        }

        @QueueListener("failing")
        void fail(String order, Delivery delivery) throws IOException {
            delivery.log("");
            if (delivery.attempt() == 1) {
                throw new IOException("once");
            }
            throw new DeadLetterException("for good");
        }

        @QueueListener(value = "ticks", cron = "* * * * * *")
        void tick() {
            seen.add("ticks", "tick");
        }
    }
}
