package dev.txqueue.test;

import dev.txqueue.internal.TestHooks;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Statements;
import dev.txqueue.internal.transaction.CallerTransaction;
import java.sql.Statement;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Moves the store's clock, and brings the store's own statements into the test's transaction. */
final class KitHooks implements TestHooks {

    private final ConnectionSharing lender;
    private volatile long offset;
    private volatile boolean replaysEveryStep;
    private volatile String tablePrefix = "";

    KitHooks(ConnectionSharing lender) {
        this.lender = lender;
    }

    @Override
    public String now(String databaseClock) {
        return offset == 0 ? databaseClock : "(" + databaseClock + " + " + offset + ")";
    }

    @Override
    public Sessions side(Sessions own, CallerTransaction caller, Statements statements) {
        tablePrefix = statements.tablePrefix();
        return new TestSessions(own, caller, statements, lender);
    }

    @Override
    public boolean replaysEveryStep() {
        return replaysEveryStep;
    }

    void setReplaysEveryStep(boolean replays) {
        replaysEveryStep = replays;
    }

    Duration offset() {
        return Micros.toDuration(offset);
    }

    void setOffset(Duration duration) {
        offset = Micros.of(duration);
    }

    String tablePrefix() {
        return tablePrefix;
    }

    private record TestSessions(Sessions own, CallerTransaction caller, Statements statements, ConnectionSharing lender)
            implements Sessions {

        @Override
        public <T extends @Nullable Object> T call(Function<Session, T> work) {
            return run(work, own::call);
        }

        @Override
        public <T extends @Nullable Object> T transact(Function<Session, T> work) {
            return run(work, own::transact);
        }

        @Override
        public Sessions within(Duration deadline) {
            return new TestSessions(own.within(deadline), caller, statements, lender);
        }

        private <T extends @Nullable Object> T run(
                Function<Session, T> work, Function<Function<Session, T>, T> onOwnConnection) {
            SharedConnection loan = lender.loan();
            // An asynchronous listener's thread must see its message. The gauges' thread must keep off the connection.
            if (loan != null && !Thread.currentThread().getName().startsWith("txqueue-")) {
                return loan.keep(connection -> Session.runOn(connection, statements, session -> visit(session, work)));
            }
            boolean joins = TestTransaction.isActive()
                    && caller.isOpen()
                    && caller.coversQueue()
                    && !TransactionSynchronizationManager.isCurrentTransactionReadOnly();
            return joins ? caller.join(session -> visit(session, work)) : onOwnConnection.apply(work);
        }

        /** An ack has PostgreSQL end a transaction that then idles, as a test does at a breakpoint. */
        private static <T extends @Nullable Object> T visit(Session session, Function<Session, T> work) {
            T result = work.apply(session);
            Tables.jdbcTemplate(session).execute((ConnectionCallback<Boolean>) connection -> {
                try (Statement statement = connection.createStatement()) {
                    return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")
                            && statement.execute("SET LOCAL idle_in_transaction_session_timeout TO DEFAULT");
                }
            });
            return result;
        }
    }
}
