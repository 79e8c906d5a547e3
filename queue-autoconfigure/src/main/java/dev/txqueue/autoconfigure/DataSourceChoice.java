package dev.txqueue.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.TxQueueDataSource;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.TxQueueTransactionManager;
import dev.txqueue.internal.transaction.GuardedTransaction;
import dev.txqueue.internal.transaction.TransactionWatch;
import java.lang.annotation.Annotation;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Which of the application's data sources holds the queues.
 *
 * @param database the one that leads to the queue's database
 * @param transactional the one on which the application's transactions run: the same, or a router in front of it
 */
public record DataSourceChoice(DataSource database, DataSource transactional) {

    static DataSourceChoice from(ConfigurableListableBeanFactory beans) {
        DataSource database = withoutTransactionAwareness(
                marked(beans, TxQueueDataSource.class, DataSource.class).orElseGet(() -> unmarked(beans)));
        DataSource transactional = marked(beans, TxQueueTransactionManager.class, PlatformTransactionManager.class)
                .map(manager -> TransactionWatch.dataSourceOf(manager)
                        .filter(managed -> managed.equals(database) || isRouting(managed) || wraps(managed, database))
                        .orElseThrow(() -> new TxQueueSetupException(
                                "The @TxQueueTransactionManager does not manage TxQueue's data source.",
                                "Mark a JDBC or JPA transaction manager of the @TxQueueDataSource.")))
                .orElse(database);
        return new DataSourceChoice(database, transactional);
    }

    /** Transactions of their own on the queue's database: by the marked manager, or the primary one, or the only one there. */
    TransactionOperations newTransactions(ConfigurableListableBeanFactory beans) {
        Predicate<PlatformTransactionManager> covers = manager -> TransactionWatch.dataSourceOf(manager)
                .filter(transactional::equals)
                .isPresent();
        ObjectProvider<PlatformTransactionManager> managers = beans.getBeanProvider(PlatformTransactionManager.class);
        List<PlatformTransactionManager> covering =
                managers.stream().filter(covers).toList();
        TransactionTemplate template =
                new TransactionTemplate(marked(beans, TxQueueTransactionManager.class, PlatformTransactionManager.class)
                        .or(() -> Optional.ofNullable(managers.getIfUnique()).filter(covers))
                        .or(() -> covering.size() == 1 ? Optional.of(covering.get(0)) : Optional.empty())
                        .orElseThrow(() -> new TxQueueSetupException(
                                "A transactionalStep needs one transaction manager on TxQueue's database, and there are "
                                        + covering.size() + ".",
                                "Mark one with @TxQueueTransactionManager.")));
        template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        return new GuardedTransaction(template, transactional);
    }

    boolean isRouted() {
        return isRouting(transactional);
    }

    /** The application's pool, if that is Hikari. */
    @Nullable
    HikariDataSource hikari() {
        return DataSourceUnwrapper.unwrap(database, HikariConfigMXBean.class, HikariDataSource.class);
    }

    /** The size of the application's pool, unless that is unknown or unbounded. */
    OptionalInt poolSize(List<DataSourcePoolMetadataProvider> providers) {
        DataSourcePoolMetadata pool =
                new CompositeDataSourcePoolMetadataProvider(providers).getDataSourcePoolMetadata(database);
        Integer size = pool == null ? null : pool.getMax();
        return size == null || size <= 0 ? OptionalInt.empty() : OptionalInt.of(size);
    }

    private static DataSource unmarked(ConfigurableListableBeanFactory beans) {
        DataSource only = beans.getBeanProvider(DataSource.class).getIfUnique();
        if (only == null || isRouting(only)) {
            throw new TxQueueSetupException(
                    only == null
                            ? "There are several data sources and none is primary, so TxQueue cannot tell which holds the queues."
                            : "The data source routes between databases, so TxQueue cannot tell which holds the queues.",
                    "Mark that database's DataSource bean with @TxQueueDataSource, and the transaction manager that"
                            + " senders use with @TxQueueTransactionManager.");
        }
        return only;
    }

    private static <T> Optional<T> marked(
            ConfigurableListableBeanFactory beans, Class<? extends Annotation> mark, Class<T> type) {
        List<String> names = Stream.of(beans.getBeanNamesForType(type, true, false))
                .filter(name -> beans.findAnnotationOnBean(name, mark, false) != null)
                .toList();
        if (names.size() > 1) {
            throw new TxQueueSetupException(
                    "Several beans are marked @" + mark.getSimpleName() + ": " + names + ".", "Mark one.");
        }
        return names.stream().findFirst().map(name -> beans.getBean(name, type));
    }

    /** Transaction managers look through this proxy, and bind their connection to its target. */
    private static DataSource withoutTransactionAwareness(DataSource dataSource) {
        return dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource;
    }

    private static boolean wraps(DataSource outer, DataSource inner) {
        try {
            return (outer instanceof DelegatingDataSource proxy && inner.equals(proxy.getTargetDataSource()))
                    || (outer.isWrapperFor(inner.getClass()) && inner.equals(outer.unwrap(inner.getClass())));
        } catch (SQLException e) {
            return false;
        }
    }

    private static boolean isRouting(DataSource dataSource) {
        return DataSourceUnwrapper.unwrap(dataSource, AbstractRoutingDataSource.class) != null;
    }
}
