package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import dev.txqueue.TxQueueDataSource;
import dev.txqueue.TxQueueTransactionManager;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.databases.MariaDbServer;
import dev.txqueue.databases.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** TxQueue's connections are made as the application's are, whatever extends or wraps its pool. */
@Execution(ExecutionMode.CONCURRENT)
class ApplicationPoolsTest {

    private static final AtomicInteger ROLES = new AtomicInteger();

    private final TestDatabase database = TestDatabase.create();

    @BeforeEach
    void createTable() {
        database.jdbc()
                .sql("CREATE TABLE effect (queue text, name text); GRANT ALL ON effect TO PUBLIC")
                .update();
    }

    @Test
    void aPoolWithItsOwnMetricsCountsOnlyItself() {
        Set<String> tracked = ConcurrentHashMap.newKeySet();
        HikariDataSource pool = connected(new HikariDataSource(), database);
        pool.setPoolName("shop");
        pool.setMetricsTrackerFactory((name, stats) -> {
            tracked.add(name);
            return new IMetricsTracker() {};
        });

        assertWorks(pool);
        assertThat(tracked).containsExactly("shop");
    }

    /** On MariaDB, because the test's PostgreSQL trusts any password. */
    @Test
    void aShortLivedPasswordIsAskedForAtEachConnection() {
        TestDatabase root = MariaDbServer.shared().createDatabase(MariaDbServer.Driver.MARIADB);
        root.jdbc()
                .sql("GRANT ALL ON *.* TO token@'127.0.0.1' IDENTIFIED BY 'first'")
                .update();
        AtomicReference<String> token = new AtomicReference<>("first");
        HikariDataSource pool = new HikariDataSource() {
            @Override
            public String getPassword() {
                return token.get();
            }
        };
        connected(pool, new TestDatabase(root.url(), "token", "first"));
        Recorder listener = new Recorder();
        try (Node node = Application.on(root).beans(pool, listener).start()) {
            root.jdbc()
                    .sql("ALTER USER token@'127.0.0.1' IDENTIFIED BY 'second'")
                    .update();
            token.set("second");
            root.jdbc().sql("KILL USER token").update();

            await().ignoreExceptions().until(() -> node.queue("q").send("a").id() > 0);
            assertThat(listener.awaitSeen(1)).contains("a");
        }
    }

    @Test
    void aSubclassThatPreparesEachConnectionPreparesOurs() {
        String role = createRole();
        HikariDataSource pool = new HikariDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return inRole(super.getConnection(), role);
            }
        };

        assertWorks(connected(pool, database));
        assertThat(ownerOfSchema()).isEqualTo(role);
    }

    @Test
    void aWrapperThatChangesTheRoleChangesOurs() {
        String role = createRole();
        try (HikariDataSource pool = connected(new HikariDataSource(), database)) {
            assertWorks(new DelegatingDataSource(pool) {
                @Override
                public Connection getConnection() throws SQLException {
                    return inRole(super.getConnection(), role);
                }
            });
        }
        assertThat(ownerOfSchema()).isEqualTo(role);
    }

    /** The pool is too small to lend, so these show that a wrapper which changes nothing costs no connections. */
    @Test
    void aLazyProxyWorks() {
        try (HikariDataSource pool = small()) {
            assertWorks(new LazyConnectionDataSourceProxy(pool));
        }
    }

    @Test
    void aTracingProxySeesTheSend() {
        List<String> traced = new CopyOnWriteArrayList<>();
        try (HikariDataSource pool = small()) {
            assertWorks(tracing(DataSource.class, pool, traced));
        }
        assertThat(traced).anyMatch(sql -> sql.contains("txqueue"));
    }

    @Test
    void aMarkedPoolWorksBehindATracingProxy() {
        try (HikariDataSource pool = small()) {
            DataSource traced = tracing(DataSource.class, pool, new CopyOnWriteArrayList<>());
            assertWorks(application().beans(new Sources(pool, traced), Marked.class));
        }
    }

    @Test
    void aLazyProxyWithAReplicaWorks() {
        try (HikariDataSource pool = small()) {
            var proxy = new LazyConnectionDataSourceProxy(pool);
            proxy.setReadOnlyDataSource(replica());
            assertWorks(proxy);
        }
    }

    @Test
    void aReadWriteRouterWorks() {
        try (HikariDataSource pool = small()) {
            var router = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return TransactionSynchronizationManager.isCurrentTransactionReadOnly();
                }
            };
            router.setTargetDataSources(Map.of(false, pool, true, replica()));
            router.afterPropertiesSet();
            assertWorks(
                    application().beans(new Sources(pool, new LazyConnectionDataSourceProxy(router)), Marked.class));
        }
    }

    record Sources(HikariDataSource writer, DataSource front) {}

    @Configuration(proxyBeanMethods = false)
    static class Marked {

        @Bean
        @TxQueueDataSource
        DataSource writer(Sources sources) {
            return sources.writer();
        }

        @Bean
        @Primary
        DataSource front(Sources sources) {
            return sources.front();
        }

        @Bean
        @TxQueueTransactionManager
        PlatformTransactionManager manager(DataSource front) {
            return new JdbcTransactionManager(front);
        }
    }

    private Application application() {
        return Application.on(database).beans(Effects.class, DataSourcesTest.Billing.class);
    }

    private void assertWorks(DataSource dataSource) {
        assertWorks(application().beans(new Front(dataSource), Unmarked.class));
    }

    record Front(DataSource dataSource) {}

    @Configuration(proxyBeanMethods = false)
    static class Unmarked {

        @Bean
        DataSource dataSource(Front front) {
            return front.dataSource();
        }
    }

    private static void assertWorks(Application application) {
        try (Node node = application.start()) {
            node.transaction().executeWithoutResult(status -> {
                node.queue("q").send("rolled back");
                status.setRollbackOnly();
            });
            node.transaction().executeWithoutResult(status -> node.queue("q").send("inside"));
            node.queue("q").send("outside");
            TransactionTemplate reading = node.transaction();
            reading.setReadOnly(true);
            assertThatIllegalStateException()
                    .isThrownBy(() -> reading.execute(status -> node.queue("q").send("read-only")));

            node.awaitDrained("q");
            assertThat(node.effects().of("q")).containsExactly("inside", "outside");
        }
    }

    private DataSource replica() {
        return new TestDatabase(
                        database.url() + "?options=-c%20default_transaction_read_only=on",
                        database.username(),
                        database.password())
                .dataSource();
    }

    private HikariDataSource small() {
        HikariDataSource pool = connected(new HikariDataSource(), database);
        pool.setMaximumPoolSize(2);
        return pool;
    }

    private static HikariDataSource connected(HikariDataSource pool, TestDatabase database) {
        pool.setJdbcUrl(database.url());
        pool.setUsername(database.username());
        pool.setPassword(database.password());
        pool.setMinimumIdle(1);
        return pool;
    }

    /** Wraps the data source and its connections behind their interfaces, as tracing libraries do. */
    private static <T> T tracing(Class<T> type, Object target, List<String> statements) {
        ProxyFactory proxy = new ProxyFactory(type, (MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("prepareStatement")) {
                statements.add((String) call.getArguments()[0]);
            }
            Object result = call.proceed();
            return call.getMethod().getName().equals("getConnection")
                    ? tracing(Connection.class, result, statements)
                    : result;
        });
        proxy.setTarget(target);
        proxy.setOpaque(true);
        return type.cast(proxy.getProxy());
    }

    private String createRole() {
        String role = "shop_" + ROLES.incrementAndGet();
        database.jdbc().sql("CREATE ROLE " + role + " SUPERUSER").update();
        return role;
    }

    private static Connection inRole(Connection connection, String role) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET ROLE " + role);
        }
        return connection;
    }

    private String ownerOfSchema() {
        return database.jdbc()
                .sql("SELECT nspowner::regrole::text FROM pg_namespace WHERE nspname = 'txqueue'")
                .query(String.class)
                .single();
    }
}
