package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.databases.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.function.ThrowingConsumer;

/** Data sources that choose a tenant's database where Spring cannot see it. */
@Execution(ExecutionMode.CONCURRENT)
class TenantDatabaseTest {

    private static final ThreadLocal<TestDatabase> TENANT = new ThreadLocal<>();

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "H2"})
    void neitherASendNorAnAckGoesToTheTenantsCopyOfTheTables(Variant variant) throws SQLException {
        try (Cluster tenant = variant.cluster();
                Cluster cluster = variant.cluster()) {
            Node ofTenant = tenant.start();
            DeliveryInterceptor asTenant = (delivery, invocation) -> {
                TENANT.set(tenant.database());
                try {
                    invocation.proceed();
                } finally {
                    TENANT.remove();
                }
            };
            Node node = cluster.start(cluster.application()
                    .beans(new ByTenant(cluster.database()), Billing.class, asTenant)
                    .settings("txqueue.defaults.retry.max-attempts=1"));

            node.transaction().executeWithoutResult(status -> node.queue("q").send("a"));
            assertRefused(node, tenant.database());

            assertThat(node.awaitLetter("q").lastError()).contains("does not cover TxQueue's database");
            assertThat(ofTenant.effects().of("q")).isEmpty();
            assertThat(tenant.rows("message")).isZero();
        }
    }

    @Test
    void aDatabaseOfTheSameNameOnAnotherServerIsRefusedWithOrWithoutTheTables() {
        String name = "tenants" + System.nanoTime();
        TestDatabase home = new TestDatabase("jdbc:h2:mem:home/" + name + ";DB_CLOSE_DELAY=-1", "sa", "");
        TestDatabase other = new TestDatabase("jdbc:h2:mem:other/" + name + ";DB_CLOSE_DELAY=-1", "sa", "");
        try (Node node = Application.on(home).beans(new ByTenant(home)).start()) {
            assertRefused(node, other);
            Application.on(other).start().close();
            assertRefused(node, other);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MARIADB_MYSQL_DRIVER"})
    void aConnectionThatWasGoodIsRefusedOnceItsCatalogIsSwitched(Variant variant) throws SQLException {
        try (Cluster tenant = variant.cluster();
                Cluster cluster = variant.cluster()) {
            tenant.start();
            String catalog = tenant.database()
                    .jdbc()
                    .sql("SELECT database()")
                    .query(String.class)
                    .single();
            Node node = cluster.start();

            assertThatIllegalStateException()
                    .isThrownBy(() -> node.transaction().executeWithoutResult(status -> {
                        node.queue("q").send("a");
                        onConnection(node, connection -> connection.setCatalog(catalog));
                        node.queue("q").send("b");
                    }));
            assertThat(tenant.rows("message")).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "H2"})
    void aSchemaPerTenantSendsToTheOneQueue(Variant variant) throws SQLException {
        try (Cluster cluster = variant.cluster()) {
            Node node = cluster.start();

            node.transaction().executeWithoutResult(status -> {
                onConnection(node, connection -> connection.setSchema("INFORMATION_SCHEMA"));
                node.queue("q").send("a");
            });

            assertThat(cluster.rows("message")).isOne();
        }
    }

    @Test
    void aPooledConnectionIsAskedOnlyOnce() {
        TestDatabase database = TestDatabase.h2();
        try (Node node = Application.on(database)
                .settings("spring.datasource.hikari.maximum-pool-size=1", "txqueue.worker.enabled=false")
                .start()) {
            database.jdbc().sql("SET QUERY_STATISTICS TRUE").update();

            for (int i = 0; i < 5; i++) {
                node.transaction()
                        .executeWithoutResult(status -> node.queue("q").send("a"));
            }

            assertThat(database.jdbc()
                            .sql(
                                    "SELECT sum(execution_count) FROM information_schema.query_statistics WHERE sql_statement LIKE 'SELECT origin%'")
                            .query(Long.class)
                            .single())
                    .isOne();
        }
    }

    private static void assertRefused(Node node, TestDatabase tenant) {
        TENANT.set(tenant);
        try {
            assertThatIllegalStateException()
                    .isThrownBy(() ->
                            node.transaction().execute(status -> node.queue("q").send("b")))
                    .withMessageContaining("does not cover TxQueue's database");
        } finally {
            TENANT.remove();
        }
    }

    private static void onConnection(Node node, ThrowingConsumer<Connection> action) {
        action.accept(DataSourceUtils.getConnection(node.bean(DataSource.class)));
    }

    static final class ByTenant extends DelegatingDataSource {

        ByTenant(TestDatabase home) {
            super(home.dataSource());
        }

        @Override
        public Connection getConnection() throws SQLException {
            return TENANT.get() == null
                    ? super.getConnection()
                    : TENANT.get().dataSource().getConnection();
        }
    }

    static class Billing {

        @Autowired
        private Effects effects;

        @Transactional
        @QueueListener("q")
        void bill(String order) {
            effects.write("q", order);
        }
    }
}
