package dev.txqueue.internal.pool;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import com.zaxxer.hikari.util.DriverDataSource;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.jdbc.Sessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalInt;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * TxQueue's own connections, which keep leases alive when the application has drained its pool. They copy the settings
 * of the application's Hikari pool. Under any other kind of data source, they are borrowed from it and kept.
 */
public final class PrivatePools implements AutoCloseable {

    private static final int SIDE_CONNECTIONS = 6;
    private static final int MIN_SIDE_CONNECTIONS = 2;
    private static final int USUAL_POOL_SIZE = 10;
    /** The private pools at their smallest, a transactional listener, and one for the rest of the application. */
    private static final int MIN_LENDER = Connections.WORKER_THREADS + MIN_SIDE_CONNECTIONS + 2;

    private static final long IDLE_MILLIS = 30_000;
    private static final long VALIDATION_MILLIS = 1000;

    public final HikariDataSource worker;
    public final HikariDataSource side;
    private @Nullable Connection anchor;

    /** Half of the application's pool, or of what it has left after lending. */
    public final int transactionSlots;

    /**
     * @param hikari the application's pool, if that is Hikari
     * @param poolSize that of the application's pool, unless it is unknown or unbounded
     */
    public PrivatePools(DataSource application, @Nullable HikariDataSource hikari, OptionalInt poolSize) {
        int left = poolSize.orElse(USUAL_POOL_SIZE);
        int sideConnections = SIDE_CONNECTIONS;
        if (hikari == null && poolSize.isPresent()) {
            checkCanLend(left);
            int spare = left / 2 - Connections.WORKER_THREADS;
            sideConnections = Math.max(MIN_SIDE_CONNECTIONS, Math.min(spare, SIDE_CONNECTIONS));
            left -= Connections.WORKER_THREADS + sideConnections;
        }
        transactionSlots = Math.max(1, left / 2);
        worker = pool(application, hikari, "txqueue-worker", Connections.WORKER_THREADS, Connections.WORKER_THREADS);
        side = pool(application, hikari, "txqueue-side", sideConnections, 1);
    }

    /** An embedded database ends with its last connection. This takes the one that would listen for notifications. */
    public void keepDatabaseOpen() throws SQLException {
        anchor = worker.getConnection();
    }

    @Override
    public void close() {
        JdbcUtils.closeConnection(anchor);
        close(worker);
        close(side);
    }

    /** Hikari starts a pool on first use, under this monitor. One that is closed meanwhile would stay open for good. */
    private static void close(HikariDataSource pool) {
        synchronized (pool) {
            pool.close();
        }
    }

    private static void checkCanLend(int poolSize) {
        if (poolSize < MIN_LENDER) {
            throw new TxQueueSetupException(
                    "The connection pool holds only %d connections, and TxQueue borrows its own from any pool but Hikari."
                            .formatted(poolSize),
                    "Raise the pool's size to at least %d, or use Hikari.".formatted(MIN_LENDER));
        }
    }

    private static HikariDataSource pool(
            DataSource application, @Nullable HikariDataSource original, String name, int size, int reserved) {

        HikariDataSource pool = original == null ? borrowing(application, reserved) : copyOf(original);
        pool.setPoolName(name);
        pool.setMaximumPoolSize(size);
        pool.setIdleTimeout(pool.getMinimumIdle() < size ? IDLE_MILLIS : 0);
        pool.setValidationTimeout(VALIDATION_MILLIS);
        pool.setAutoCommit(true);
        pool.setReadOnly(false);
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        return pool;
    }

    private static HikariDataSource borrowing(DataSource application, int reserved) {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(new LentConnections(application));
        // What is not taken now may not be there once the application has drained its pool.
        pool.setMinimumIdle(reserved);
        return pool;
    }

    private static HikariDataSource copyOf(HikariDataSource original) {
        Properties driver = new Properties();
        driver.putAll(original.getDataSourceProperties());
        if (String.valueOf(original.getJdbcUrl()).startsWith("jdbc:postgresql:")) {
            // This driver would otherwise wait for ever for a server that has gone silent.
            driver.putIfAbsent("loginTimeout", Long.toString(Sessions.DEADLINE.toSeconds()));
        } else if (String.valueOf(original.getJdbcUrl()).matches("jdbc:(mysql|mariadb):.*")) {
            driver.putIfAbsent("connectTimeout", Long.toString(Sessions.DEADLINE.toMillis()));
        }
        HikariDataSource pool = new HikariDataSource() {
            @Override
            public Properties getDataSourceProperties() {
                return driver;
            }

            /** The application may rotate its password while it runs. */
            @Override
            public Credentials getCredentials() {
                return original.getCredentials();
            }
        };
        original.copyStateTo(pool);
        if (String.valueOf(original.getJdbcUrl()).startsWith("jdbc:h2:") && original.getDataSource() == null) {
            // H2 ignores an abort, so a connection in use when the pool closes would keep the database open.
            pool.setDataSource(new LentConnections(new DriverDataSource(
                    original.getJdbcUrl(),
                    original.getDriverClassName(),
                    driver,
                    original.getUsername(),
                    original.getPassword())));
        }
        pool.setMetricRegistry(null);
        pool.setMetricsTrackerFactory(null);
        pool.setHealthCheckRegistry(null);
        pool.setRegisterMbeans(false);
        pool.setLeakDetectionThreshold(0);
        pool.setMinimumIdle(0);
        return pool;
    }
}
