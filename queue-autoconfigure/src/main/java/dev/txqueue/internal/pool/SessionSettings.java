package dev.txqueue.internal.pool;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.jdbc.PreferQueryMode;

/** Sets what TxQueue's own statements rely on, whatever the application or the server has chosen. */
final class SessionSettings {

    private interface Change {
        void apply() throws SQLException;
    }

    private final Connection connection;
    private final List<Change> undo = new ArrayList<>();

    private SessionSettings(Connection connection) {
        this.connection = connection;
    }

    /** @param lent whether the application gets the connection back, so that closing must undo the changes */
    static Connection adjust(Connection connection, boolean lent) throws SQLException {
        SessionSettings settings = new SessionSettings(connection);
        Connection adjusted = settings.adjust();
        return !lent || settings.undo.isEmpty()
                ? adjusted
                : JdbcProxy.of(Connection.class, adjusted, call -> {
                    if (call.name().equals("close")) {
                        settings.undoAndClose();
                        return null;
                    }
                    return call.proceed();
                });
    }

    private Connection adjust() throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        if (product.equals("PostgreSQL")) {
            PgConnection postgres = connection.unwrap(PgConnection.class);
            stopForcingBinary(postgres);
            if (splitsRoundTrips(postgres) || isBehindPooler(postgres)) {
                return ReadCommitted.inEachTransaction(connection);
            }
        } else if (product.matches("MySQL|MariaDB") && number("SELECT @@sql_safe_updates") == 1) {
            // It refuses a keyed change too, if the table is so small that the server would rather scan it.
            execute("SET sql_safe_updates = 0");
            undo.add(() -> execute("SET sql_safe_updates = 1"));
        }
        int isolation = connection.getTransactionIsolation();
        if (isolation != Connection.TRANSACTION_READ_COMMITTED) {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            undo.add(() -> connection.setTransactionIsolation(isolation));
        }
        return connection;
    }

    /** In these modes the driver commits after each of the statements that are sent together. */
    private static boolean splitsRoundTrips(PgConnection driver) {
        return driver.getPreferQueryMode() == PreferQueryMode.SIMPLE || !driver.getStringVarcharFlag();
    }

    /** A pooler makes up the process id that it reports. */
    private boolean isBehindPooler(PgConnection driver) throws SQLException {
        return number("SELECT pg_backend_pid()") != driver.getBackendPID();
    }

    /** With prepareThreshold=-1, the driver mixes up the columns of statements that share a round trip. */
    private void stopForcingBinary(PgConnection driver) {
        int threshold = driver.getPrepareThreshold();
        if (threshold < 0) {

            driver.setForceBinary(false);
            driver.setPrepareThreshold(1);
            undo.add(() -> {
                driver.setForceBinary(true);
                driver.setPrepareThreshold(threshold);
            });
        }
    }

    private void undoAndClose() throws SQLException {
        try (connection) {
            if (!connection.getAutoCommit()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
            for (Change change : undo) {
                change.apply();
            }
        }
    }

    private int number(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getInt(1);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
