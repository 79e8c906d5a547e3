package dev.txqueue.internal.transaction;

import dev.txqueue.internal.jdbc.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Bounds the wait for each answer on one of the application's connections, until its transaction has ended. */
record NetworkTimeout(Connection connection) implements TransactionSynchronization {

    /** Leaves a timeout of the application's own as it is. */
    static void set(Connection connection, Duration timeout) throws SQLException {
        if (connection.getNetworkTimeout() == 0) {
            connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
            TransactionSynchronizationManager.registerSynchronization(new NetworkTimeout(connection));
        }
    }

    /** After the statements with which TxQueue's other callbacks end a transaction. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 2;
    }

    @Override
    public void afterCompletion(int status) {
        try {
            if (!connection.isClosed()) {
                connection.setNetworkTimeout(Runnable::run, 0);
            }
        } catch (SQLException e) {
            throw Session.translate("commit", e);
        }
    }
}
