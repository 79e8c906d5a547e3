package dev.txqueue.test;

import dev.txqueue.autoconfigure.DataSourceChoice;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.util.Assert;

/**
 * Lets listeners work inside the test's transaction without joining it. Had they joined, one failure would mark all of
 * it for rollback, which JPA cannot undo. So it is suspended, and the data source hands out its connection.
 */
final class ConnectionSharing implements BeanPostProcessor {

    private volatile @Nullable SharedConnection loan;
    private volatile @Nullable Thread borrower;
    private @Nullable Object lending;

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof DataSource)) {
            return bean;
        }
        int modifiers = bean.getClass().getModifiers();
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(Modifier.isPublic(modifiers) && !Modifier.isFinal(modifiers));
        proxy.addAdvice((MethodInterceptor) call -> {
            SharedConnection current = loan;
            return current != null && call.getMethod().getName().equals("getConnection") && lendsFrom(bean)
                    ? SavepointConnection.of(current)
                    : call.proceed();
        });
        return proxy.getProxy(bean.getClass().getClassLoader());
    }

    @Nullable
    SharedConnection loan() {
        return loan;
    }

    /** Runs the work with no transaction on the thread, but on the connection of the one that is open now. */
    <T> T lend(DataSourceChoice choice, Supplier<T> work) {
        Connection connection = DataSourceUtils.getConnection(choice.transactional());
        try {
            SharedConnection next = new SharedConnection(connection);
            return SuspendedTransaction.during(() -> lend(next, choice.database(), work));
        } finally {
            DataSourceUtils.releaseConnection(connection, choice.transactional());
        }
    }

    private <T> T lend(SharedConnection next, DataSource database, Supplier<T> work) {
        try {
            next.release(next.mark()); // a lazy connection must be fetched before the data source starts lending
            borrower = Thread.currentThread();
            loan = next;
            // Of the beans that wrap the queue's database, this finds the outermost.
            database.getConnection().close();
            Assert.state(
                    lending != null,
                    "drain() cannot work in this test's transaction, because TxQueue's data source is not a bean."
                            + " Make it one, or run the test without a transaction.");
            return work.get();
        } catch (SQLException e) {
            throw new UncategorizedSQLException("Draining in the test's transaction", null, e);
        } finally {
            loan = null;
            borrower = null;
            lending = null;
        }
    }

    @SuppressWarnings("ReferenceEquality") // beans are told apart by identity
    private boolean lendsFrom(Object dataSource) {
        if (Thread.currentThread() != borrower) {
            return false;
        }
        if (lending == null) {
            lending = dataSource;
        }
        return lending == dataSource;
    }
}
