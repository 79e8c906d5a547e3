package dev.txqueue.internal.pool;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Opens each transaction on PostgreSQL explicitly, at READ COMMITTED, in the round trip of its first statement. Behind
 * a pooler, a session's setting would stay on a server connection for other clients.
 */
final class ReadCommitted implements JdbcProxy.Interceptor {

    private static final String LEVEL = "TRANSACTION ISOLATION LEVEL READ COMMITTED;";

    private static final Set<String> ENDINGS = Set.of("commit", "rollback", "setAutoCommit");

    private final Connection connection;
    private boolean inTransaction;

    private ReadCommitted(Connection connection) {
        this.connection = connection;
    }

    static Connection inEachTransaction(Connection connection) {
        return JdbcProxy.of(Connection.class, connection, new ReadCommitted(connection));
    }

    @Override
    public @Nullable Object answer(JdbcProxy.Call call) throws Throwable {
        if (call.name().equals("prepareStatement") && !inTransaction) {
            boolean alone = connection.getAutoCommit();
            inTransaction = !alone;
            PreparedStatement plain = (PreparedStatement) requireNonNull(call.proceed());
            return JdbcProxy.of(
                    PreparedStatement.class, plain, new FirstStatement((String) call.arguments()[0], plain, alone));
        }
        if (ENDINGS.contains(call.name())) {
            inTransaction = false;
        }
        return call.proceed();
    }

    /** The statement that starts a transaction, or in auto-commit mode is one. */
    private final class FirstStatement implements JdbcProxy.Interceptor {

        private final String opening;
        private final boolean alone;
        private final PreparedStatement plain;
        private final PreparedStatement framed;

        FirstStatement(String sql, PreparedStatement plain, boolean alone) throws SQLException {
            this.opening = (alone ? "BEGIN " : "SET ") + LEVEL;
            this.alone = alone;
            this.plain = plain;
            this.framed = connection.prepareStatement(opening + sql + (alone ? "\n;COMMIT" : ""));
        }

        @Override
        public @Nullable Object answer(JdbcProxy.Call call) throws Throwable {
            try {
                return switch (call.name()) {
                    case "execute" -> execute();
                    case "executeQuery" -> execute() ? framed.getResultSet() : null;
                    case "executeUpdate" -> execute() ? 0 : framed.getUpdateCount();
                    case "addBatch" -> call.proceed();
                    case "executeBatch" -> executeBatch();
                    default -> {
                        if (call.name().startsWith("set") || call.name().equals("close")) {
                            call.proceed();
                        }
                        yield call.proceedOn(framed);
                    }
                };
            } catch (SQLException e) {
                if (alone) {
                    rollBackAfter(e);
                }
                throw e;
            }
        }

        /** Moves past the opening's own result. */
        private boolean execute() throws SQLException {
            framed.execute();
            return framed.getMoreResults();
        }

        /** An entry of a batch can be only one statement. */
        private int[] executeBatch() throws SQLException {
            run(opening);
            int[] counts = plain.executeBatch();
            if (alone) {
                run("COMMIT");
            }
            return counts;
        }

        /** The COMMIT was skipped, and the pooler would keep its server connection for the failed transaction. */
        private void rollBackAfter(SQLException failure) {
            try {
                run("ROLLBACK");
            } catch (SQLException e) {
                failure.addSuppressed(e);
            }
        }

        private void run(String sql) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
