package dev.txqueue.test;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Looks like a connection of its own, but commits and rolls back only to a savepoint of the test's. */
final class SavepointConnection implements InvocationHandler {

    private final SharedConnection loan;
    private SharedConnection.Mark mark;
    private boolean autoCommit = true;
    private boolean closed;

    private SavepointConnection(SharedConnection loan) throws SQLException {
        this.loan = loan;
        this.mark = loan.mark();
    }

    static Connection of(SharedConnection loan) throws SQLException {
        return (Connection) Proxy.newProxyInstance(
                SavepointConnection.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                new SavepointConnection(loan));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // as Object.equals
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "isClosed" -> closed;
            case "getAutoCommit" -> autoCommit;
            case "setAutoCommit" -> setAutoCommit((Boolean) arguments[0]);
            case "commit" -> commit();
            case "rollback" -> arguments.length == 0 ? rollBack() : forward(method, arguments);
            case "close", "abort" -> close();
            // These cannot change in mid-transaction, or would outlive the borrower. H2 would even commit.
            case "setTransactionIsolation", "setReadOnly", "setNetworkTimeout" -> null;
            default -> forward(method, arguments);
        };
    }

    private @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
        if (!closed && !loan.isOpen(mark)) {
            mark = loan.mark();
        }
        try {
            return method.invoke(loan.connection(), arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private @Nullable Void setAutoCommit(boolean on) throws SQLException {
        if (on != autoCommit) {
            commit();
            autoCommit = on;
        }
        return null;
    }

    private @Nullable Void commit() throws SQLException {
        try {
            loan.release(mark);
        } catch (SQLException aborted) {
            loan.rollBackTo(mark);
            throw aborted;
        }
        mark = loan.mark();
        return null;
    }

    private @Nullable Void rollBack() throws SQLException {
        loan.rollBackTo(mark);
        return null;
    }

    private @Nullable Void close() throws SQLException {
        closed = true;
        if (!autoCommit) {
            loan.rollBackTo(mark);
        }
        try {
            loan.release(mark);
        } catch (SQLException aborted) {
            loan.rollBackTo(mark);
            loan.release(mark);
        }
        return null;
    }
}
