package dev.txqueue.internal.listener;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.handler.HandlerTransaction;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionOperations;

/**
 * Begins a delivery's transaction in the bean's own proxy, right where Spring's interceptor would, which then joins it.
 * So the bean's other advice keeps its order. A call of the method that is no delivery passes through.
 */
final class TransactionAdvice implements HandlerTransaction, MethodInterceptor {

    private final ListenerMethod listener;
    private final TransactionOperations transaction;
    private final ThreadLocal<@Nullable Boundary> delivering = new ThreadLocal<>();

    private TransactionAdvice(ListenerMethod listener, TransactionOperations transaction) {
        this.listener = listener;
        this.transaction = transaction;
    }

    static HandlerTransaction place(ListenerMethod listener, ListenerBean bean, TransactionOperations transaction) {
        if (!AopUtils.isAopProxy(bean.target())
                || Modifier.isStatic(listener.method().getModifiers())) {
            return (call, boundary) -> boundary.around(transaction, call);
        }
        TransactionAdvice advice = new TransactionAdvice(listener, transaction);
        advice.addTo(bean.target());
        bean.onNewTarget(advice::addTo);
        return advice;
    }

    @Override
    public @Nullable Object run(Call call, Boundary boundary) throws Throwable {
        delivering.set(boundary);
        try {
            return call.proceed();
        } finally {
            delivering.remove();
        }
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Boundary boundary = delivering.get();
        if (boundary == null) {
            return invocation.proceed();
        }
        delivering.set(null);
        try {
            return boundary.around(transaction, invocation::proceed);
        } finally {
            delivering.set(boundary); // advice further out may try again
        }
    }

    /** Where no proxy has Spring's interceptor, as when AspectJ weaves transactions, it goes next to the method. */
    private void addTo(Object bean) {
        if (!(bean instanceof Advised proxy)) {
            throw closedProxy();
        }
        Advisor[] advisors = proxy.getAdvisors();
        int position = 0;
        while (position < advisors.length && !(advisors[position].getAdvice() instanceof TransactionInterceptor)) {
            position++;
        }
        Object inner = AopProxyUtils.getSingletonTarget(proxy);
        if (position == advisors.length && inner != null && AopUtils.isAopProxy(inner)) {
            addTo(inner);
        } else if (proxy.isFrozen()) {
            throw closedProxy();
        } else {
            proxy.addAdvisor(position, new StaticMethodMatcherPointcutAdvisor(this) {
                @Override
                public boolean matches(Method method, Class<?> type) {
                    return listener.isFor(method);
                }
            });
        }
    }

    private TxQueueSetupException closedProxy() {
        return listener.refused(
                "is @Transactional behind a frozen or opaque proxy, in which its ack cannot join its transaction",
                "Leave the proxy's frozen and opaque settings off");
    }
}
