package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.TxQueueDataSource;
import dev.txqueue.TxQueueTransactionManager;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.pool.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Pools other than Hikari, and applications with several data sources. */
@Execution(ExecutionMode.CONCURRENT)
class DataSourcesTest {

    private static final String DBCP = "org.apache.commons.dbcp2.BasicDataSource";
    private static final String TOMCAT = "org.apache.tomcat.jdbc.pool.DataSource";
    private static final String UNPOOLED = "org.springframework.jdbc.datasource.SimpleDriverDataSource";

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    /** DBCP's pool holds only eight connections. */
    @ParameterizedTest
    @ValueSource(strings = {DBCP, TOMCAT, UNPOOLED})
    void transactionalListenersWorkOnAnotherKindOfDataSource(String type) {
        Node node =
                cluster.start(cluster.application().beans(Billing.class).settings("spring.datasource.type=" + type));
        List<String> orders =
                IntStream.range(10, 30).mapToObj(Integer::toString).toList();

        node.transaction().executeWithoutResult(status -> node.queue("q").sendAll(orders));

        node.awaitDrained("q");
        assertThat(node.bean(DataSource.class).getClass().getName()).isEqualTo(type);
        assertThat(node.effects().of("q")).isEqualTo(orders);
        assertThat(node.handled("q", "retried")).isZero();
    }

    @Test
    void leasesHoldWhileTheLendingPoolIsDrained() throws SQLException {
        var gate = new CountDownLatch(1);
        var listener = Recorder.waitingFor(gate);
        Node node = cluster.start(
                cluster.application().beans(listener).settings("spring.datasource.type=" + DBCP, Cluster.SOON_RENEWED));
        BasicDataSource pool = node.bean(BasicDataSource.class);
        node.queue("q").send("a");
        listener.awaitSeen(1);
        await().until(() -> pool.getNumActive() > Connections.WORKER_THREADS);

        List<Connection> taken = new ArrayList<>();
        // TxQueue may take the last connection at any moment, so only a refusal shows that none is left.
        pool.setMaxWait(Duration.ofMillis(200));
        assertThatExceptionOfType(SQLException.class).isThrownBy(() -> {
            while (true) {
                taken.add(pool.getConnection());
            }
        });
        cluster.awaitRenewal();
        assertThat(node.stats("q").running()).isOne();
        gate.countDown();
        node.awaitDrained("q");

        assertThat(listener.seen).containsExactly("a");
        assertThat(taken)
                .hasSizeGreaterThanOrEqualTo(2)
                .allSatisfy(connection -> assertThatNoException().isThrownBy(connection::close));
    }

    @Test
    void borrowedConnectionsGoBackAsTheyCame() throws SQLException {
        var pool = new org.apache.tomcat.jdbc.pool.DataSource();
        pool.setDriverClassName("org.postgresql.Driver");
        pool.setUrl(cluster.database().url());
        pool.setUsername(cluster.database().username());
        pool.setPassword(cluster.database().password());
        pool.setInitialSize(0);
        pool.setTestOnReturn(true);
        pool.setValidationInterval(0);
        pool.setDefaultAutoCommit(false);
        pool.setDefaultTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        try {
            try (Node node = cluster.application()
                    .beans(new DelegatingDataSource(pool), new Recorder())
                    .start()) {
                node.queue("q").send("a");
                node.awaitDrained("q");
            }
            await().until(() -> pool.getActive() == 0);

            assertThat(pool.getIdle()).isPositive();
            while (pool.getIdle() > 0) {
                Connection connection = pool.getConnection();
                assertThat(connection.getAutoCommit()).isFalse();
                assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
                assertThat(connection.getNetworkTimeout()).isZero();
                assertThat(JdbcClient.create(new SingleConnectionDataSource(connection, true))
                                .sql("SELECT pg_listening_channels()")
                                .query()
                                .singleColumn())
                        .isEmpty();
            }
        } finally {
            pool.close(true);
        }
    }

    @Test
    void aPoolTooSmallToLendStopsStartUp() {
        cluster.application()
                .settings("spring.datasource.type=" + DBCP, "spring.datasource.dbcp2.max-total=4")
                .runner()
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("only 4 connections"));
    }

    @Test
    void aManagerThatHidesItsTransactionsIsRefused() {
        DataSource dataSource = cluster.database().dataSource();
        JdbcTransactionManager manager = new JdbcTransactionManager(dataSource);
        manager.setTransactionSynchronization(JdbcTransactionManager.SYNCHRONIZATION_NEVER);
        Application application = Application.on(cluster.database()).beans(dataSource, manager);

        Node node = cluster.start(application);
        assertThatIllegalStateException()
                .isThrownBy(() ->
                        node.transaction().execute(status -> node.queue("q").send("a")))
                .withMessageContaining("SYNCHRONIZATION_NEVER");
        assertThat(node.stats("q").ready()).isZero();

        application
                .beans(Idle.class)
                .runner()
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("SYNCHRONIZATION_NEVER"));
    }

    static class Idle {

        @QueueListener("q")
        @Transactional
        public void on(String payload) {}
    }

    @Test
    void severalDataSourcesNeedAMark() {
        Application.on(cluster.database())
                .beans(
                        cluster.database().dataSource(),
                        new DelegatingDataSource(cluster.database().dataSource()))
                .runner()
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("several data sources"));
    }

    @Test
    void onlyATransactionOnTheMarkedDataSourceCanSend() {
        Node node = cluster.start(Application.on(cluster.database()).beans(cluster.database(), TwoDatabases.class));
        var orders = new TransactionTemplate(node.context().getBean("ordersManager", PlatformTransactionManager.class));
        var queues = new TransactionTemplate(node.context().getBean("queuesManager", PlatformTransactionManager.class));

        assertThatIllegalStateException()
                .isThrownBy(() -> orders.execute(status -> node.queue("q").send("a")))
                .withMessageContaining("does not cover");
        orders.execute(outer -> queues.execute(inner -> node.queue("q").send("b")));

        assertThat(cluster.rows("message")).isOne();
    }

    @Configuration(proxyBeanMethods = false)
    static class TwoDatabases {

        @Bean
        @Primary
        DataSource orders() {
            return TestDatabase.create().dataSource();
        }

        @Bean
        @TxQueueDataSource
        DataSource queues(TestDatabase database) {
            return database.dataSource();
        }

        @Bean
        @Primary
        PlatformTransactionManager ordersManager(DataSource orders) {
            return new JdbcTransactionManager(orders);
        }

        @Bean
        @TxQueueTransactionManager
        PlatformTransactionManager queuesManager(@Qualifier("queues") DataSource queues) {
            return new JdbcTransactionManager(queues);
        }
    }

    static class Billing {

        @Autowired
        private Effects effects;

        @Transactional
        @QueueListener("q")
        void bill(String order, Delivery delivery) {
            effects.write("q", order);
            delivery.log("needs a second connection");
        }
    }
}
