package dev.txqueue.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

/** Sessions on connections of TxQueue's own, which are in auto-commit mode and at READ COMMITTED. */
public record PooledSessions(HikariDataSource pool, Statements statements, Wakeups wakeups, Duration deadline)
        implements Sessions {

    @Override
    public <T extends @Nullable Object> T call(Function<Session, T> work) {
        return run(work, false);
    }

    @Override
    public <T extends @Nullable Object> T transact(Function<Session, T> work) {
        return run(work, true);
    }

    @Override
    public Sessions within(Duration otherDeadline) {
        return new PooledSessions(pool, statements, wakeups, otherDeadline);
    }

    private <T extends @Nullable Object> T run(Function<Session, T> work, boolean inTransaction) {
        // A handler that was told to stop may still save a checkpoint or send, with its interrupt flag set.
        boolean interrupted = Thread.interrupted();
        try {
            return runOnConnection(work, inTransaction);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private <T extends @Nullable Object> T runOnConnection(Function<Session, T> work, boolean inTransaction) {
        Session session;
        T result;
        try (Connection connection = borrow()) {
            session = new Session(connection, statements, null);
            try {
                connection.setNetworkTimeout(Runnable::run, (int) Math.min(deadline.toMillis(), Integer.MAX_VALUE));
                result = inTransaction ? session.transact(work) : session.run(work);
            } catch (DataAccessException | SQLException e) {
                // After a failover the connection may still answer, from a server that is now read-only.
                pool.getHikariPoolMXBean().softEvictConnections();
                throw e;
            }
        } catch (SQLException e) {
            throw Session.translate("transaction", e);
        }
        wakeups.publish(session.wakeups());
        session.actionsAfterCommit().forEach(Runnable::run);
        return result;
    }

    private Connection borrow() {
        try {
            return pool.getConnection();
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("TxQueue cannot reach its database", e);
        }
    }
}
