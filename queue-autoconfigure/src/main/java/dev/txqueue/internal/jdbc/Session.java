package dev.txqueue.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.jdbc.support.SQLExceptionTranslator;

/** A stretch of work on one connection. It collects the wake-ups that are owed once the work has committed. */
public final class Session {

    private static final SQLExceptionTranslator TRANSLATOR = new SQLExceptionSubclassTranslator();

    private final Connection connection;
    private final Statements statements;
    private final @Nullable DataSource callersDataSource;
    private final Map<String, List<Sql>> deferred = new LinkedHashMap<>();
    private final Map<String, Long> wakeups = new HashMap<>();
    private final List<Runnable> afterCommit = new ArrayList<>(1);
    private long now;

    /** @param callersDataSource where the connection is the caller's, whose transaction timeout then applies */
    public Session(Connection connection, Statements statements, @Nullable DataSource callersDataSource) {
        this.connection = connection;
        this.statements = statements;
        this.callersDataSource = callersDataSource;
    }

    /** Runs work on a connection whose transaction is someone else's, and counts it as committed. */
    public static <T extends @Nullable Object> T runOn(
            Connection connection, Statements statements, Function<Session, T> work) {
        Session session = new Session(connection, statements, null);
        T result = session.run(work);
        session.afterCommit.forEach(Runnable::run);
        return result;
    }

    /** The database's time as last read on this connection. */
    public long now() {
        if (now == 0) {
            now = sql("now").single(row -> row.getLong(1));
        }
        return now;
    }

    /** Runs the action if this work commits. */
    public void afterCommit(Runnable action) {
        afterCommit.add(action);
    }

    public List<Runnable> actionsAfterCommit() {
        return afterCommit;
    }

    public void setNow(long now) {
        this.now = now;
    }

    public Sql sql(String name) {
        return new Sql(this, name, statements.get(name));
    }

    SqlDialect dialect() {
        return statements.dialect();
    }

    /** Reads the database's clock again, after a wait for a lock whose last holder may have read a later time. */
    public long refreshNow() {
        now = 0;
        return now();
    }

    public Connection connection() {
        return connection;
    }

    /** Notes that the queue will have something to do at this time. */
    public void wake(String queue, long dueAt) {
        wakeups.merge(queue, dueAt, Math::min);
    }

    public Map<String, Long> wakeups() {
        return wakeups;
    }

    public <T extends @Nullable Object> T run(Function<Session, T> work) {
        T result = work.apply(this);
        flush();
        return result;
    }

    /** Returns an action that undoes all that the session does from here on. */
    public Runnable savepoint() {
        flush();
        Savepoint savepoint = onConnection("savepoint", Connection::setSavepoint);
        int actions = afterCommit.size();
        return () -> {
            deferred.clear();
            afterCommit.subList(actions, afterCommit.size()).clear();
            onConnection("savepoint", unused -> {
                connection.rollback(savepoint);
                return true;
            });
        };
    }

    /** Runs the statements that were left for {@linkplain Sql#later later}, so that the next ones see their changes. */
    public void flush() {
        deferred.values().forEach(Sql::runTogether);
        deferred.clear();
    }

    /** Runs work in a transaction of its own. On a failure, the pool rolls back when the connection returns. */
    <T extends @Nullable Object> T transact(Function<Session, T> work) throws SQLException {
        connection.setAutoCommit(false);
        try (WaitLimits limits = WaitLimits.set(this)) {
            try {
                now = sql("begin").single(row -> row.getLong(1));
                T result = run(work);
                connection.commit();
                return result;
            } catch (RuntimeException e) {
                if (limits != null) {
                    rollBackAfter(e);
                }
                throw e;
            }
        }
    }

    /** The locks must go before the wait limits do, or a node that freezes in between would keep them for hours. */
    private void rollBackAfter(RuntimeException failure) {
        try {
            connection.rollback();
        } catch (SQLException e) {
            failure.addSuppressed(e);
        }
    }

    /** Runs work in the open transaction, or else in one of its own. */
    public <T> T atomically(Function<Session, T> work) {
        return onConnection("transaction", unused -> {
            if (!connection.getAutoCommit()) {
                return work.apply(this);
            }
            T result = transact(work);
            connection.setAutoCommit(true);
            return result;
        });
    }

    public <T> T onConnection(String task, ConnectionCallback<T> action) {
        try {
            return action.doInConnection(connection);
        } catch (SQLException e) {
            throw translate(task, e);
        }
    }

    /** Whether each statement commits by itself. */
    public boolean autoCommits() {
        return !isCallers() && onConnection("transaction", Connection::getAutoCommit);
    }

    /** Whether this is the application's transaction, whose isolation and length are not TxQueue's to choose. */
    public boolean isCallers() {
        return callersDataSource != null;
    }

    void defer(String name, Sql use) {
        deferred.computeIfAbsent(name, unused -> new ArrayList<>()).add(use);
    }

    PreparedStatement prepare(String sql) throws SQLException {
        return bounded(connection.prepareStatement(sql));
    }

    PreparedStatement prepareReturningIds(String sql) throws SQLException {
        return bounded(connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS));
    }

    private PreparedStatement bounded(PreparedStatement statement) throws SQLException {
        if (callersDataSource != null) {
            DataSourceUtils.applyTransactionTimeout(statement, callersDataSource);
        }
        return statement;
    }

    public static DataAccessException translate(String task, SQLException e) {
        if (isLockTimeout(e)) {
            return new CannotAcquireLockException(
                    "TxQueue's " + task + " waited too long for another transaction's lock", e);
        }
        DataAccessException translated = TRANSLATOR.translate("TxQueue's " + task, null, e);
        return translated != null ? translated : new UncategorizedSQLException("TxQueue's " + task, null, e);
    }

    /** PostgreSQL's state, and MySQL's and H2's codes, which Spring's translator does not know. */
    private static boolean isLockTimeout(SQLException e) {
        return "55P03".equals(e.getSQLState()) || e.getErrorCode() == 1205 || e.getErrorCode() == 50200;
    }
}
