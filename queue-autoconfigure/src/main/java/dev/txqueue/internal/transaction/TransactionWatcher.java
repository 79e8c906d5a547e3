package dev.txqueue.internal.transaction;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Has each transaction manager among the beans start a {@link TransactionWatch} with each transaction. */
public final class TransactionWatcher implements BeanPostProcessor, SmartInitializingSingleton {

    private final ListableBeanFactory beans;

    public TransactionWatcher(ListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof ConfigurableTransactionManager manager
                && bean instanceof PlatformTransactionManager
                && manager.getTransactionExecutionListeners().stream().noneMatch(ManagerListener.class::isInstance)) {
            // Its own collection may be one that cannot be changed.
            List<TransactionExecutionListener> listeners =
                    new CopyOnWriteArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(new ManagerListener(
                    manager, TransactionWatch.dataSourceOf(manager).orElse(null)));
            manager.setTransactionExecutionListeners(listeners);
        }
        return bean;
    }

    /** Another bean may have replaced a manager's listeners since. */
    @Override
    public void afterSingletonsInstantiated() {
        beans.getBeansOfType(ConfigurableTransactionManager.class, false, false)
                .forEach((name, manager) -> postProcessAfterInitialization(manager, name));
    }

    /** @param dataSource the manager's, if it has one */
    record ManagerListener(
            ConfigurableTransactionManager manager,
            @Nullable DataSource dataSource) implements TransactionExecutionListener {

        /** Their commit is the connection's and no more. JPA's still writes, and so may a subclass's. */
        private static final Set<Class<?>> PLAIN_MANAGERS =
                Set.of(DataSourceTransactionManager.class, JdbcTransactionManager.class);

        /** Whether only the connection's commit follows {@link #beforeCommit}. Another listener could write or refuse. */
        boolean hasTheLastWord() {
            Collection<TransactionExecutionListener> listeners = manager.getTransactionExecutionListeners();
            return PLAIN_MANAGERS.contains(manager.getClass()) && listeners.size() == 1 && listeners.contains(this);
        }

        @Override
        public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
            if (failure == null && isWatched(transaction)) {
                TransactionWatch.start(this);
            }
        }

        @Override
        public void beforeCommit(TransactionExecution transaction) {
            TransactionWatch watch = isWatched(transaction) ? TransactionWatch.current() : null;
            if (watch == null) {
                return;
            }
            if (watch.failure() != null) {
                if (manager instanceof AbstractPlatformTransactionManager standard) {
                    GuardedTransaction.rollBack(standard, transaction);
                }
                throw new UnexpectedRollbackException(
                        "The transaction was rolled back, because a send or cancel in it had failed", watch.failure());
            }
            watch.runCommittingStatement();
        }

        private static boolean isWatched(TransactionExecution transaction) {
            return transaction.isNewTransaction() && TransactionSynchronizationManager.isSynchronizationActive();
        }
    }
}
