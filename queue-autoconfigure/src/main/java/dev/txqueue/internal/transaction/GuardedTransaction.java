package dev.txqueue.internal.transaction;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Sessions;
import java.lang.reflect.Method;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ReflectionUtils;

/**
 * A listener's transaction, whose end has a deadline. It adds the rollback that Spring leaves out when a before-commit
 * callback throws a {@code TransactionException}. Under JDBC, putting auto-commit back would commit the writes without
 * the ack. JPA would keep the connection.
 */
public record GuardedTransaction(TransactionTemplate template, DataSource dataSource) implements TransactionOperations {

    private static final Method DO_ROLLBACK = doRollback();

    @Override
    public <T extends @Nullable Object> T execute(TransactionCallback<T> action) {
        return template.execute(status -> {
            TransactionSynchronizationManager.registerSynchronization(
                    new Guard(template.getTransactionManager(), status, dataSource));
            return action.doInTransaction(status);
        });
    }

    /** The manager's public {@code rollback} fails once the transaction has begun to complete. */
    static void rollBack(AbstractPlatformTransactionManager manager, TransactionExecution transaction) {
        ReflectionUtils.invokeMethod(DO_ROLLBACK, manager, transaction);
    }

    private static Method doRollback() {
        Method method = requireNonNull(ReflectionUtils.findMethod(
                AbstractPlatformTransactionManager.class, "doRollback", DefaultTransactionStatus.class));
        ReflectionUtils.makeAccessible(method);
        return method;
    }

    /** A failure in here means that the connection is gone, and the transaction with it. The delivery reports that. */
    private record Guard(@Nullable Object manager, TransactionExecution transaction, DataSource dataSource)
            implements TransactionSynchronization {

        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        @Override
        public void beforeCompletion() {
            try {
                if (TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder) {
                    NetworkTimeout.set(holder.getConnection(), Sessions.DEADLINE);
                }
            } catch (SQLException gone) {
                // See above.
            }
        }

        /** Spring reports a rollback whether it made one or not, and a second one does no harm. */
        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_COMMITTED) {
                return;
            }
            try {
                if (manager instanceof AbstractPlatformTransactionManager standard) {
                    rollBack(standard, transaction);
                } else if (TransactionSynchronizationManager.getResource(dataSource)
                        instanceof ConnectionHolder holder) {
                    holder.getConnection().rollback();
                }
            } catch (TransactionException | DataAccessException | SQLException gone) {
                // See above.
            }
        }
    }
}
