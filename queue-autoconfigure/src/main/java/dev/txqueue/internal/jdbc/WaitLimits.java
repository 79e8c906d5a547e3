package dev.txqueue.internal.jdbc;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * Bounds how long the server keeps a transaction's locks for a silent node, on a database that has such limits only per
 * session. Closing puts them back, since the connection may be the application's.
 */
public final class WaitLimits implements AutoCloseable, TransactionSynchronization {

    private final Session session;
    private boolean restored;

    private WaitLimits(Session session) {
        this.session = session;
    }

    /** Null on a database that has none. */
    public static @Nullable WaitLimits set(Session session) {
        if (!session.dialect().limitsWaitsBySession()) {
            return null;
        }
        session.sql("limit-waits").update();
        return new WaitLimits(session);
    }

    @Override
    public void close() {
        if (!restored) {
            restored = true;
            session.sql("restore-waits").update();
        }
    }

    /** Ahead of the application's after-commit callbacks, which may leave the connection idle for long. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    @Override
    public void afterCommit() {
        close();
    }

    @Override
    public void afterCompletion(int status) {
        close();
    }
}
