package dev.txqueue.internal.transaction;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Statements;
import dev.txqueue.internal.jdbc.WaitLimits;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.pool.Connections;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/** The application's transaction on the calling thread, as far as it concerns the queue's database. */
public final class CallerTransaction {

    private static final Method HOLDER_IS_ACTIVE = holderIsActive();

    private final DataSource dataSource;
    private final QueueDatabase database;
    private final Statements statements;
    private final Wakeups wakeups;
    private final int defaultIsolation;
    private volatile int poolIsolation;

    public CallerTransaction(Connections connections, Statements statements, Wakeups wakeups, int defaultIsolation) {
        this.defaultIsolation = defaultIsolation;
        this.dataSource = connections.application();
        this.database = new QueueDatabase(connections.side(), statements, connections.routedUrl());
        this.statements = statements;
        this.wakeups = wakeups;
    }

    /** Whether a transaction will still commit. Spring also reports one as active in its after-commit callbacks. */
    public boolean isOpen() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return false;
        }
        TransactionWatch watch = TransactionWatch.current();
        return watch == null || !watch.hasCommitted();
    }

    /** Whether the open transaction reads from one snapshot, and so may miss what has committed since it began. */
    public boolean hasFixedSnapshot() {
        Integer isolation = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
        return (isolation != null ? isolation : usualIsolation()) > Connection.TRANSACTION_READ_COMMITTED;
    }

    /** The pool or the server may set a level that Spring does not know of. Asking is a round trip, so it is done once. */
    private int usualIsolation() {
        ConnectionHolder holder = holder();
        if (poolIsolation == 0 && holder != null) {
            try {
                poolIsolation = holder.getConnection().getTransactionIsolation();
            } catch (SQLException e) {
                throw Session.translate("send", e);
            }
        }
        return Math.max(poolIsolation, defaultIsolation);
    }

    /**
     * Refuses a transaction in which a send could not commit.
     *
     * @throws IllegalStateException if the open transaction cannot write to the queue's database
     */
    public void checkWritable() {
        if (!coversQueue()) {
            throw new IllegalStateException("The current transaction does not cover TxQueue's database, so a message"
                    + " could not commit with it. Send in a transaction on that database, or outside any transaction.");
        }
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new IllegalStateException(
                    "The current transaction is read-only, so it cannot send or cancel a message."
                            + " Remove readOnly from its @Transactional.");
        }
    }

    /**
     * Refuses a transaction that {@link #isOpen} cannot see, beside which a send would commit on its own.
     *
     * @throws IllegalStateException if a manager without transaction synchronization has one on the queue's database
     */
    public void checkNoneIsHidden() {
        ConnectionHolder holder = holder();
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                && holder != null
                && isInTransaction(holder)
                && !autoCommits(holder)) {
            throw new IllegalStateException("The current transaction's manager has SYNCHRONIZATION_NEVER, so a message"
                    + " could not commit with it. Leave the manager's transaction synchronization on.");
        }
    }

    /**
     * Runs work in the open transaction, which {@link #coversQueue covers the queue}. Its wake-ups are sent after the
     * commit. If the work fails the transaction cannot commit, so refuse bad input beforehand.
     */
    public <T extends @Nullable Object> T join(Function<Session, T> work) {
        ConnectionHolder holder = requireNonNull(holder());
        TransactionWatch watch = TransactionWatch.on(holder);
        try {
            Session session = new Session(holder.getConnection(), statements, dataSource);
            T result = session.run(work);
            watch.follow(session, wakeups);
            return result;
        } catch (TransactionTimedOutException e) {
            watch.fail(e);
            // From a before-commit callback, Spring would take this type for a failed commit, and not roll back.
            throw new QueryTimeoutException(e.getMessage(), e);
        } catch (RuntimeException | Error e) {
            watch.fail(e);
            throw e;
        }
    }

    /**
     * Has a statement that commits written once every callback has run, just ahead of the manager's own commit, which
     * then finds nothing to do. Returns false, and runs nothing, where the manager does not allow it.
     */
    public boolean commitThrough(Runnable ack) {
        TransactionWatch watch = TransactionWatch.current();
        return watch != null && watch.commitThrough(ack);
    }

    /**
     * Bounds the wait for each answer from here to the end of the open transaction, so that a commit whose reply is
     * lost cannot hold a worker for ever, nor a silent node its message.
     */
    public void boundRemainingCalls(Duration deadline) {
        Connection connection = requireNonNull(holder()).getConnection();
        try {
            NetworkTimeout.set(connection, deadline);
            WaitLimits limits = WaitLimits.set(new Session(connection, statements, null));
            if (limits != null) {
                TransactionSynchronizationManager.registerSynchronization(limits);
            }
        } catch (SQLException e) {
            throw Session.translate("ack", e);
        }
    }

    /** Whether the open transaction is on the queue's database. */
    public boolean coversQueue() {
        ConnectionHolder holder = holder();
        TransactionWatch watch = TransactionWatch.current();
        if (holder == null || !isInTransaction(holder) || (watch != null && watch.isOnAnotherDatabase(dataSource))) {
            return false;
        }
        try {
            return database.isReachedBy(holder.getConnection());
        } catch (DataAccessException e) {
            // PostgreSQL would end the transaction with a rollback that it reports as a commit.
            TransactionWatch.on(holder).fail(e);
            if (e instanceof BadSqlGrammarException) {
                return false;
            }
            throw e;
        } catch (SQLException e) {
            throw Session.translate("send", e);
        }
    }

    private @Nullable ConnectionHolder holder() {
        return TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder
                ? holder
                : null;
    }

    private static boolean isInTransaction(ConnectionHolder holder) {
        // A JdbcTemplate call inside another database's transaction also binds a connection: synchronized, but in no
        // transaction. JDBC's manager marks its own as active, and JPA's does not mark its own at all.
        return !holder.isSynchronizedWithTransaction()
                || Boolean.TRUE.equals(ReflectionUtils.invokeMethod(HOLDER_IS_ACTIVE, holder));
    }

    /** A connection that was bound by hand need not be in any transaction. */
    private static boolean autoCommits(ConnectionHolder holder) {
        try {
            return holder.getConnection().getAutoCommit();
        } catch (SQLException e) {
            throw Session.translate("send", e);
        }
    }

    private static Method holderIsActive() {
        Method method = requireNonNull(ReflectionUtils.findMethod(ConnectionHolder.class, "isTransactionActive"));
        ReflectionUtils.makeAccessible(method);
        return method;
    }
}
