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
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Follows one of the application's transactions. It is registered as the transaction begins, so that it hears of the
 * commit before any after-commit callback can send.
 */
public final class TransactionWatch implements TransactionSynchronization, Ordered {

    /** What a rollback to a savepoint returns to. */
    private record Mark(int actions, @Nullable Throwable failure) {}

    private final TransactionWatcher.@Nullable ManagerListener listener;
    private final List<Runnable> actions = new ArrayList<>(0);
    private final IdentityHashMap<Object, Mark> savepoints = new IdentityHashMap<>(0);
    private final Map<String, Long> owed = new HashMap<>();
    private @Nullable ConnectionHolder holder;
    private @Nullable Connection connection;
    private @Nullable Wakeups wakeups;
    private @Nullable Runnable commit;
    private @Nullable Throwable failure;
    private boolean committed;

    private TransactionWatch(TransactionWatcher.@Nullable ManagerListener listener) {
        this.listener = listener;
    }

    static TransactionWatch start(TransactionWatcher.@Nullable ManagerListener listener) {
        TransactionWatch watch = new TransactionWatch(listener);
        TransactionSynchronizationManager.registerSynchronization(watch);
        return watch;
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
    static TransactionWatch on(ConnectionHolder holder) {
        TransactionWatch watch = Objects.requireNonNullElseGet(current(), () -> start(null));
        watch.holder = holder;
        watch.connection = holder.getConnection();
        return watch;
    }

    boolean hasCommitted() {
        return committed;
    }

    boolean isOnAnotherDatabase(DataSource queues) {
        DataSource managed = listener == null ? null : listener.dataSource();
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

    /** Keeps the transaction from committing, unless it first returns to an earlier savepoint. */
    void fail(Throwable cause) {
        failure = Objects.requireNonNullElse(failure, cause);
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    boolean commitThrough(Runnable statement) {
        commit = listener != null && listener.hasTheLastWord() ? statement : null;
        return commit != null;
    }

    void runCommittingStatement() {
        if (commit != null) {
            commit.run();
        }
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
        savepoints.put(savepoint, new Mark(actions.size(), failure));
    }

    @Override
    public void savepointRollback(Object savepoint) {
        Mark mark = savepoints.getOrDefault(savepoint, new Mark(0, null));
        actions.subList(Math.min(actions.size(), mark.actions()), actions.size())
                .clear();
        failure = mark.failure();
    }

    /** Spring commits whatever this throws, and looks at the mark only afterwards. So the writes are undone here. */
    @Override
    public void beforeCompletion() {
        if (failure != null && holder != null && connection != null) {
            holder.setRollbackOnly();
            try {
                connection.rollback();
            } catch (SQLException gone) {
                // The connection has taken the transaction with it.
            }
        }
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
        if (status != STATUS_COMMITTED || committed || connection == null) {
            return;
        }
        // This watch was registered by a send in an after-commit callback, which nothing else will commit.
        try {
            if (failure != null) {
                connection.rollback();
                return;
            }
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
        } catch (SQLException e) {
            throw Session.translate("commit", e);
        }
        afterCommit();
    }
}
