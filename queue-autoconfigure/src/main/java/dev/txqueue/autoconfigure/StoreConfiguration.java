package dev.txqueue.autoconfigure;

import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.TestHooks;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.pool.Connections;
import dev.txqueue.internal.pool.PoolLifecycle;
import dev.txqueue.internal.pool.PrivatePools;
import dev.txqueue.internal.schema.SchemaSetup;
import dev.txqueue.internal.store.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** From the application's data source to a store whose schema is current. */
@Configuration(proxyBeanMethods = false)
@Import(AheadOfTimeCheck.class)
class StoreConfiguration {

    @Bean
    DataSourceChoice txQueueDataSourceChoice(ConfigurableListableBeanFactory beans) {
        // Shutdown destroys dependents first, and deliveries need the database to the end.
        Stream.of(beans.getBeanNamesForType(DataSource.class, true, false))
                .forEach(name -> beans.registerDependentBean(name, "txQueueDataSourceChoice"));
        return DataSourceChoice.from(beans);
    }

    @Bean
    PrivatePools txQueuePools(DataSourceChoice choice, ObjectProvider<DataSourcePoolMetadataProvider> metadata) {
        return new PrivatePools(
                choice.database(),
                choice.hikari(),
                choice.poolSize(metadata.orderedStream().toList()));
    }

    @Bean
    @DependsOnDatabaseInitialization
    Store txQueueStore(
            TxQueueProperties properties,
            QueuePolicies policies,
            DataSourceChoice choice,
            PrivatePools pools,
            QueueMeters meters,
            ObjectProvider<TestHooks> hooks)
            throws SQLException {
        TxQueueProperties.Schema schema = properties.schema();
        boolean mayMigrate = schema.mode() == TxQueueProperties.Schema.Mode.MIGRATE;
        Dialect dialect = new SchemaSetup(pools, schema.name(), mayMigrate, properties.maxPayloadSize()).run();
        String routedUrl = choice.isRouted() ? url(pools.side()) : null;
        Connections connections = new Connections(choice.transactional(), routedUrl, pools.worker(), pools.side());
        return Store.open(dialect, schema.name(), connections, policies, meters, hooks.getIfAvailable());
    }

    @Bean
    PoolLifecycle txQueuePoolLifecycle(PrivatePools pools, Store store, ConfigurableApplicationContext context) {
        return new PoolLifecycle(pools, store.wakeups(), context::isClosed);
    }

    private static String url(DataSource dataSource) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            return connection.getMetaData().getURL();
        }
    }
}
