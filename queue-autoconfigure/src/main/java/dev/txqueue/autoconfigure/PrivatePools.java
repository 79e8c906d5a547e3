package dev.txqueue.autoconfigure;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import dev.txqueue.store.Connections;
import dev.txqueue.store.Sessions;
import java.util.Properties;
import javax.sql.DataSource;
import org.springframework.boot.jdbc.DataSourceUnwrapper;

/**
 * TxQueue's own connections, which keep leases alive when the application has drained its pool. They copy the settings
 * of the application's Hikari pool. Under any other kind of data source, they are borrowed from it and kept.
 */
final class PrivatePools implements AutoCloseable {

    private static final int SIDE_CONNECTIONS = 6;
    private static final long IDLE_MILLIS = 30_000;
    private static final long VALIDATION_MILLIS = 1000;

    final HikariDataSource worker;
    final HikariDataSource side;

    PrivatePools(DataSource application) {
        worker = pool(application, "txqueue-worker", Connections.WORKER_THREADS, Connections.WORKER_THREADS);
        side = pool(application, "txqueue-side", SIDE_CONNECTIONS, 0);
    }

    @Override
    public void close() {
        worker.close();
        side.close();
    }

    private static HikariDataSource pool(DataSource application, String name, int size, int reserved) {
        HikariDataSource original =
                DataSourceUnwrapper.unwrap(application, HikariConfigMXBean.class, HikariDataSource.class);
        HikariDataSource pool = original == null ? borrowing(application, reserved) : copyOf(original);
        pool.setPoolName(name);
        pool.setMaximumPoolSize(size);
        pool.setIdleTimeout(IDLE_MILLIS);
        pool.setValidationTimeout(VALIDATION_MILLIS);
        pool.setAutoCommit(true);
        pool.setReadOnly(false);
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        return pool;
    }

    private static HikariDataSource borrowing(DataSource application, int reserved) {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(application);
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
        pool.setMetricRegistry(null);
        pool.setMetricsTrackerFactory(null);
        pool.setHealthCheckRegistry(null);
        pool.setRegisterMbeans(false);
        pool.setLeakDetectionThreshold(0);
        pool.setMinimumIdle(0);
        return pool;
    }
}
