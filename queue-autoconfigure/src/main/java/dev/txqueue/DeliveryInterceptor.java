package dev.txqueue;

import java.util.List;

/**
 * A bean that wraps each delivery, and its transaction if it has one, usually to restore context from headers. Beans
 * nest in order. Not proceeding acknowledges the message; swallowing the listener's exception does not.
 */
@FunctionalInterface
public interface DeliveryInterceptor {

    void around(Delivery delivery, Invocation invocation) throws Throwable;

    /** Wraps a batch listener's call instead of {@link #around}, since the messages of a batch share no context. */
    default void aroundBatch(List<Delivery> deliveries, Invocation invocation) throws Throwable {
        invocation.proceed();
    }

    /** The remaining interceptors and the listener. */
    @FunctionalInterface
    interface Invocation {

        void proceed() throws Throwable;
    }
}
