package dev.txqueue.internal.pool;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Connections that the application's data source lends to a private pool. They go back as they came, because few pools
 * reset them, and a network timeout that stayed behind would cut off the application's long queries.
 */
final class LentConnections extends DelegatingDataSource {

    private record Settings(boolean autoCommit, int isolation, boolean readOnly, int networkTimeout) {

        static Settings of(Connection connection) throws SQLException {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(true);
            return new Settings(
                    autoCommit,
                    connection.getTransactionIsolation(),
                    connection.isReadOnly(),
                    connection.getNetworkTimeout());
        }

        void giveBack(Connection connection) throws SQLException {
            try (connection) {
                if (!connection.getAutoCommit()) {
                    connection.rollback();
                }
                connection.setTransactionIsolation(isolation);
                connection.setReadOnly(readOnly);
                connection.setAutoCommit(autoCommit);
                connection.setNetworkTimeout(Runnable::run, networkTimeout);
            }
        }
    }

    private volatile int loginTimeout;

    LentConnections(DataSource application) {
        super(application);
    }

    @Override
    public Connection getConnection() throws SQLException {
        return lend(super.getConnection());
    }

    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        return lend(super.getConnection(username, password));
    }

    private static Connection lend(Connection connection) throws SQLException {
        try {
            return givenBackOnClose(connection, Settings.of(connection));
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** The private pool sets and reads this, which must not change the application's, and which DBCP refuses. */
    @Override
    public void setLoginTimeout(int seconds) {
        loginTimeout = seconds;
    }

    @Override
    public int getLoginTimeout() {
        return loginTimeout;
    }

    private static Connection givenBackOnClose(Connection connection, Settings settings) {
        ClassLoader loader = LentConnections.class.getClassLoader();
        return (Connection) Proxy.newProxyInstance(loader, new Class<?>[] {Connection.class}, (proxy, method, args) -> {
            // The private pool aborts what is in use when it closes, and would never give that back.
            if (method.getName().equals("abort")) {
                try (connection) {
                    connection.abort(Runnable::run);
                }
                return null;
            }
            if (method.getName().equals("close")) {
                settings.giveBack(connection);
                return null;
            }
            try {
                return method.invoke(connection, args);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        });
    }
}
