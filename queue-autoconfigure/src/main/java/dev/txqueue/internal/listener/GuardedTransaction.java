package dev.txqueue.internal.listener;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.sql.Connection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ReflectionUtils;

/**
 * Adds the rollback that Spring leaves out when a before-commit callback throws a {@code TransactionException}. Under
 * JDBC, putting auto-commit back would commit a listener's writes without its ack. JPA would keep the connection.
 */
record GuardedTransaction(TransactionTemplate template, DataSource dataSource) implements TransactionOperations {

    private static final Method DO_ROLLBACK = doRollback();

    @Override
    public <T extends @Nullable Object> T execute(TransactionCallback<T> action) {
        return template.execute(status -> {
            TransactionSynchronizationManager.registerSynchronization(new Guard(() -> rollBack(status)));
            return action.doInTransaction(status);
        });
    }

    /** The manager's public {@code rollback} fails once the transaction has begun to complete. */
    private void rollBack(TransactionStatus status) {
        if (template.getTransactionManager() instanceof AbstractPlatformTransactionManager manager) {
            ReflectionUtils.invokeMethod(DO_ROLLBACK, manager, status);
        } else {
            new JdbcTemplate(dataSource).execute((Connection connection) -> {
                connection.rollback();
                return null;
            });
        }
    }

    private static Method doRollback() {
        Method method = requireNonNull(ReflectionUtils.findMethod(
                AbstractPlatformTransactionManager.class, "doRollback", DefaultTransactionStatus.class));
        ReflectionUtils.makeAccessible(method);
        return method;
    }

    /** Spring reports a rollback whether it made one or not, and a second one does no harm. */
    private record Guard(Runnable rollback) implements TransactionSynchronization {

        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCompletion(int status) {
            if (status != STATUS_COMMITTED) {
                try {
                    rollback.run();
                } catch (TransactionException | DataAccessException e) {
                    // The connection is gone, and the transaction with it. The delivery reports the first failure.
                }
            }
        }
    }
}
