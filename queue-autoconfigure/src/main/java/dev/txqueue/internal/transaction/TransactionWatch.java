package dev.txqueue.internal.transaction;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Wakeups;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Follows one of the application's transactions. It is registered as the transaction begins, so that it hears of the
 * commit before any after-commit callback can send.
 */
public final class TransactionWatch implements TransactionSynchronization, Ordered {

    /** Their commit is the connection's and no more. JPA's still writes, and so may a subclass's. */
    private static final Set<Class<?>> PLAIN_MANAGERS =
            Set.of(DataSourceTransactionManager.class, JdbcTransactionManager.class);

    private final @Nullable DataSource managed;
    private final boolean commitsPlainly;
    private final @Nullable Connection lateOn;
    private final List<Runnable> actions = new ArrayList<>(0);
    private final IdentityHashMap<Object, Integer> actionsAtSavepoint = new IdentityHashMap<>(0);
    private final Map<String, Long> owed = new HashMap<>();
    private @Nullable Wakeups wakeups;
    private @Nullable Runnable commit;
    private boolean committed;

    private TransactionWatch(@Nullable DataSource managed, boolean commitsPlainly, @Nullable Connection lateOn) {
        this.managed = managed;
        this.commitsPlainly = commitsPlainly;
        this.lateOn = lateOn;
    }

    /** Watches every transaction that this manager begins. */
    public static void attachTo(ConfigurableTransactionManager manager) {
        DataSource managed = dataSourceOf(manager).orElse(null);
        manager.addListener(new TransactionExecutionListener() {
            @Override
            public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
                if (failure == null && isWatched(transaction)) {
                    // Another listener could still write, or refuse the commit.
                    boolean plain = PLAIN_MANAGERS.contains(manager.getClass())
                            && manager.getTransactionExecutionListeners().size() == 1;
                    TransactionSynchronizationManager.registerSynchronization(
                            new TransactionWatch(managed, plain, null));
                }
            }

            @Override
            public void beforeCommit(TransactionExecution transaction) {
                TransactionWatch watch = isWatched(transaction) ? current() : null;
                if (watch != null && watch.commit != null) {
                    watch.commit.run();
                }
            }
        });
    }

    private static boolean isWatched(TransactionExecution transaction) {
        return transaction.isNewTransaction() && TransactionSynchronizationManager.isSynchronizationActive();
    }

    /** The data source of a JDBC, JPA or Hibernate transaction manager, which share no interface for it. */
    public static Optional<DataSource> dataSourceOf(Object manager) {
        BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
        return properties.isReadableProperty("dataSource")
                        && properties.getPropertyValue("dataSource") instanceof DataSource dataSource
                ? Optional.of(dataSource)
                : Optional.empty();
    }

    static @Nullable TransactionWatch current() {
        for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
            if (each instanceof TransactionWatch watch) {
                return watch;
            }
        }
        return null;
    }

    /** A manager that is not a bean has no watch until the first send. */
    static TransactionWatch currentOrLate(Connection connection) {
        TransactionWatch watch = current();
        if (watch == null) {
            watch = new TransactionWatch(null, false, connection);
            TransactionSynchronizationManager.registerSynchronization(watch);
        }
        return watch;
    }

    boolean hasCommitted() {
        return committed;
    }

    boolean isOnAnotherDatabase(DataSource queues) {
        return managed != null && resourceKey(managed) != resourceKey(queues);
    }

    private static @Nullable Object resourceKey(DataSource dataSource) {
        return TransactionSynchronizationManager.getResource(dataSource);
    }

    /** Takes over what the session owes after the commit. */
    void follow(Session session, Wakeups target) {
        wakeups = target;
        session.wakeups().forEach((queue, dueAt) -> owed.merge(queue, dueAt, Math::min));
        actions.addAll(session.actionsAfterCommit());
    }

    boolean commitThrough(Runnable statement) {
        if (commitsPlainly) {
            commit = statement;
        }
        return commitsPlainly;
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
        actionsAtSavepoint.put(savepoint, actions.size());
    }

    @Override
    public void savepointRollback(Object savepoint) {
        int kept = Math.min(actions.size(), actionsAtSavepoint.getOrDefault(savepoint, 0));
        actions.subList(kept, actions.size()).clear();
    }

    @Override
    public void afterCommit() {
        committed = true;
        if (wakeups != null) {
            wakeups.publish(owed);
        }
        actions.forEach(Runnable::run);
    }

    @Override
    public void afterCompletion(int status) {
        if (status != STATUS_COMMITTED || committed || lateOn == null) {
            return;
        }
        // This watch was registered by a send in an after-commit callback, which nothing else will commit.
        try {
            if (!lateOn.getAutoCommit()) {
                lateOn.commit();
            }
        } catch (SQLException e) {
            throw Session.translate("commit", e);
        }
        afterCommit();
    }
}
