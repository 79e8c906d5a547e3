package dev.txqueue.internal.pool;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import com.zaxxer.hikari.pool.HikariPool;
import dev.txqueue.internal.jdbc.Sessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.support.JdbcUtils;

/** One pool of TxQueue's own. While it is paused it still serves, but keeps no connection. */
final class PrivatePool extends HikariDataSource {

    private static final long IDLE_MILLIS = 30_000;
    private static final long VALIDATION_MILLIS = 1000;
    private static final long FIRST_TURN_MILLIS = 250;

    private final Set<Connection> opened =
            Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    private final AtomicInteger opening = new AtomicInteger();
    private final int reserved;
    private volatile boolean paused;

    /** @param reserved how many connections to keep when idle */
    PrivatePool(String name, int size, int reserved, ConnectionSource source, ConnectionLimit limit) {
        this.reserved = reserved;
        setDataSource(new Opener(source, limit));
        setPoolName(name);
        setMaximumPoolSize(size);
        setMinimumIdle(reserved);
        setIdleTimeout(reserved < size ? IDLE_MILLIS : 0);
        setValidationTimeout(VALIDATION_MILLIS);
        judgeFailuresBy(null);
    }

    /** Takes over how long the application's pool waits for, keeps and trusts a connection. */
    void imitate(HikariDataSource original) {
        setConnectionTimeout(original.getConnectionTimeout());
        setInitializationFailTimeout(original.getInitializationFailTimeout());
        setMaxLifetime(original.getMaxLifetime());
        setKeepaliveTime(original.getKeepaliveTime());
        setConnectionTestQuery(original.getConnectionTestQuery());
        setThreadFactory(original.getThreadFactory());
        judgeFailuresBy(original.getExceptionOverride());
    }

    /** Closing aborts the statements that still run, and Hikari would warn of each as a broken connection. */
    private void judgeFailuresBy(@Nullable SQLExceptionOverride applications) {
        setExceptionOverride(new SQLExceptionOverride() {
            @java.lang.Override
            public Override adjudicate(SQLException e) {
                if (isClosed()) {
                    return Override.DO_NOT_EVICT;
                }
                return applications == null ? Override.CONTINUE_EVICT : applications.adjudicate(e);
            }
        });
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection connection = isRunning() && getHikariPoolMXBean() instanceof HikariPool pool
                ? borrowInTurns(pool)
                : super.getConnection();
        if (paused) {
            evict();
        }
        return connection;
    }

    void setPaused(boolean paused) {
        this.paused = paused;
        setMinimumIdle(paused ? 0 : reserved);
    }

    /** Closes the idle connections, and each of the others when it returns. */
    void evict() {
        if (isRunning()) {
            getHikariPoolMXBean().softEvictConnections();
        }
    }

    /** Hikari's own count rises only after a login, and falls before a close. It does both on other threads. */
    int openConnections() {
        int loggingIn = opening.get();
        opened.removeIf(PrivatePool::hasEnded);
        return loggingIn + opened.size();
    }

    /** Hikari starts a pool on first use, under this monitor. One that is closed meanwhile would stay open for good. */
    @Override
    public synchronized void close() {
        super.close();
    }

    /** Hikari opens a connection only as a wait begins, and none for those that are evicted meanwhile. */
    private Connection borrowInTurns(HikariPool pool) throws SQLException {
        long left = getConnectionTimeout();
        for (long turn = FIRST_TURN_MILLIS; turn < left / 2 && !isClosed(); turn *= 2) {
            try {
                return pool.getConnection(turn);
            } catch (SQLTransientConnectionException notYet) {
                left -= turn;
            }
        }
        return isClosed() ? super.getConnection() : pool.getConnection(left);
    }

    private static boolean hasEnded(Connection connection) {
        try {
            return connection.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }

    private final class Opener extends AbstractDataSource {

        private final ConnectionSource source;
        private final ConnectionLimit limit;
        private volatile int loginTimeout = (int) Sessions.DEADLINE.toSeconds();

        Opener(ConnectionSource source, ConnectionLimit limit) {
            this.source = source;
            this.limit = limit;
        }

        @Override
        public Connection getConnection() throws SQLException {
            Connection connection = null;
            opening.incrementAndGet();
            try {
                connection = source.open();
                opened.removeIf(PrivatePool::hasEnded);
                opened.add(connection);
                int networkTimeout = connection.getNetworkTimeout();
                connection.setNetworkTimeout(Runnable::run, (int) Sessions.DEADLINE.toMillis());
                Connection ready = SessionSettings.adjust(connection, source instanceof LentConnections);
                connection.setNetworkTimeout(Runnable::run, networkTimeout);
                limit.connected();
                return ready;
            } catch (SQLException e) {
                JdbcUtils.closeConnection(connection);
                limit.failed(e);
                throw e;
            } finally {
                opening.decrementAndGet();
            }
        }

        @Override
        public Connection getConnection(String username, String password) throws SQLException {
            return getConnection();
        }

        /** Hikari sets this, and at its close waits so long for a connection that is being opened. */
        @Override
        public void setLoginTimeout(int seconds) {
            loginTimeout = seconds;
        }

        @Override
        public int getLoginTimeout() {
            return loginTimeout;
        }
    }
}
