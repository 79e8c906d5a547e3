package dev.txqueue.internal.pool;

import com.zaxxer.hikari.HikariCredentialsProvider;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import com.zaxxer.hikari.util.DriverDataSource;
import com.zaxxer.hikari.util.PropertyElf;
import com.zaxxer.hikari.util.UtilityElf;
import dev.txqueue.internal.jdbc.Sessions;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Properties;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.lookup.JndiDataSourceLookup;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Opens connections as the application's Hikari pool does, without taking any of that pool's. */
final class HikariConnections implements ConnectionSource {

    private final HikariDataSource pool;
    private final DataSource driver;

    private HikariConnections(HikariDataSource pool) {
        this.pool = pool;
        this.driver = driverOf(pool);
    }

    /** Empty if the application does something to its connections that the pool's settings do not show. */
    static Optional<ConnectionSource> copying(DataSource application, HikariDataSource pool) {
        if (overrides(pool, "getConnection")) {
            return Optional.empty();
        }
        ConnectionSource copy = new HikariConnections(pool);
        if (String.valueOf(pool.getJdbcUrl()).startsWith("jdbc:h2:")) {
            // H2 ignores an abort, so a connection in use when the pool closes would keep the database open.
            copy = new LentConnections(copy);
        }
        if (application.getClass() == ClassUtils.getUserClass(pool)) {
            return Optional.of(copy);
        }
        // A wrapper may only watch, or may change the role. One that gives no connection at start-up cannot lend
        // either.
        Optional<String> wanted = identity(application::getConnection);
        return wanted.isEmpty() || wanted.equals(identity(copy)) ? Optional.of(copy) : Optional.empty();
    }

    @Override
    public Connection open() throws SQLException {
        Credentials credentials = credentials();
        Connection connection = credentials.getUsername() == null
                ? driver.getConnection()
                : driver.getConnection(credentials.getUsername(), credentials.getPassword());
        try {
            prepare(connection);
            return connection;
        } catch (SQLException e) {
            JdbcUtils.closeConnection(connection);
            throw e;
        }
    }

    private void prepare(Connection connection) throws SQLException {
        int networkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, (int) Sessions.DEADLINE.toMillis());
        connection.setAutoCommit(true);
        if (StringUtils.hasText(pool.getCatalog())) {
            connection.setCatalog(pool.getCatalog());
        }
        if (StringUtils.hasText(pool.getSchema())) {
            connection.setSchema(pool.getSchema());
        }
        if (StringUtils.hasText(pool.getConnectionInitSql())) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(pool.getConnectionInitSql());
            }
        }
        connection.setNetworkTimeout(Runnable::run, networkTimeout);
    }

    /** Asked for each connection, since a password may be a token that lasts minutes. */
    private Credentials credentials() {
        HikariCredentialsProvider provider = pool.getCredentialsProvider();
        if (provider != null) {
            return provider.getCredentials();
        }
        return overrides(pool, "getUsername") || overrides(pool, "getPassword")
                ? Credentials.of(pool.getUsername(), pool.getPassword())
                : pool.getCredentials();
    }

    private static DataSource driverOf(HikariDataSource pool) {
        if (pool.getDataSource() != null) {
            return pool.getDataSource();
        }
        Properties settings = new Properties();
        settings.putAll(pool.getDataSourceProperties());
        if (StringUtils.hasText(pool.getDataSourceClassName())) {
            DataSource driver = UtilityElf.createInstance(pool.getDataSourceClassName(), DataSource.class);
            settings.putIfAbsent("loginTimeout", Long.toString(Sessions.DEADLINE.toSeconds()));
            PropertyElf.setTargetFromProperties(driver, settings);
            return driver;
        }
        String url = pool.getJdbcUrl();
        if (!StringUtils.hasText(url)) {
            return new JndiDataSourceLookup().getDataSource(pool.getDataSourceJNDI());
        }
        // These drivers would otherwise wait for ever for a server that has gone silent.
        if (url.startsWith("jdbc:postgresql:")) {
            settings.putIfAbsent("loginTimeout", Long.toString(Sessions.DEADLINE.toSeconds()));
        } else if (url.matches("jdbc:(mysql|mariadb):.*")) {
            settings.putIfAbsent("connectTimeout", Long.toString(Sessions.DEADLINE.toMillis()));
        }
        return new DriverDataSource(url, pool.getDriverClassName(), settings, null, pool.getPassword());
    }

    private static boolean overrides(HikariDataSource pool, String method) {
        Class<?> owner = ClassUtils.getMethod(ClassUtils.getUserClass(pool), method, new Class<?>[0])
                .getDeclaringClass();
        return !owner.isAssignableFrom(HikariDataSource.class);
    }

    /** Who a connection acts as, and where. Empty if there is none to be had. */
    private static Optional<String> identity(ConnectionSource source) {
        try (Connection connection = source.open();
                Statement statement = connection.createStatement()) {
            DatabaseMetaData database = connection.getMetaData();
            String query = database.getDatabaseProductName().matches("MySQL|MariaDB")
                    ? "SELECT concat_ws(' ', current_user(), current_role(), database())"
                    : "SELECT concat_ws(' ', current_user, current_catalog)";
            try (ResultSet row = statement.executeQuery(query)) {
                row.next();
                String identity = database.getURL() + " " + row.getString(1);
                if (!connection.getAutoCommit()) {
                    connection.rollback();
                }
                return Optional.of(identity);
            }
        } catch (SQLException | RuntimeException e) {
            return Optional.empty();
        }
    }
}
