package dev.txqueue.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * Connections that the application's data source lends to a private pool. They go back as they came, because few pools
 * reset them, and a network timeout that stayed behind would cut off the application's long queries.
 */
record LentConnections(ConnectionSource lender) implements ConnectionSource {

    @Override
    public Connection open() throws SQLException {
        Connection connection = lender.open();
        try {
            return JdbcProxy.of(Connection.class, connection, new Borrowed(connection));
        } catch (SQLException e) {
            JdbcUtils.closeConnection(connection);
            throw e;
        }
    }

    private static final class Borrowed implements JdbcProxy.Interceptor {

        private final Connection connection;
        private final boolean autoCommit;
        private final boolean readOnly;
        private final int networkTimeout;

        Borrowed(Connection connection) throws SQLException {
            this.connection = connection;
            autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(true);
            readOnly = connection.isReadOnly();
            networkTimeout = connection.getNetworkTimeout();
        }

        @Override
        public @Nullable Object answer(JdbcProxy.Call call) throws Throwable {
            switch (call.name()) {
                case "close" -> giveBack();
                case "abort" -> abort();

                default -> {
                    return call.proceed();
                }
            }
            return null;
        }

        /** The private pool aborts what is in use when it closes, and would never give that back. */
        private void abort() throws SQLException {
            try (connection) {
                connection.abort(Runnable::run);
            }
        }

        private void giveBack() throws SQLException {
            try (connection) {
                if (!connection.getAutoCommit()) {
                    connection.rollback();
                }

                connection.setReadOnly(readOnly);
                connection.setAutoCommit(autoCommit);
                connection.setNetworkTimeout(Runnable::run, networkTimeout);
            }
        }
    }
}
