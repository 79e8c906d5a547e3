package dev.txqueue.internal.delivery;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.transaction.CallerTransaction;
import java.util.List;
import java.util.function.Supplier;

/** Makes the calls of handlers, with what they all use. */
public final class HandlerInvoker {

    private final CallerTransaction caller;
    private final Settler settler;
    private final Codecs codecs;
    private final Supplier<List<DeliveryInterceptor>> interceptors;

    public HandlerInvoker(
            CallerTransaction caller,
            Settler settler,
            Codecs codecs,
            Supplier<List<DeliveryInterceptor>> interceptors) {
        this.caller = caller;
        this.settler = settler;
        this.codecs = codecs;
        this.interceptors = interceptors;
    }

    /** @param bound what {@link Handler#bind} made of each message */
    HandlerInvocation prepare(
            Handler handler, List<LeasedMessage> messages, List<Delivery> deliveries, List<Object> bound) {
        return new HandlerInvocation(caller, settler, codecs, interceptors.get(), handler, messages, deliveries, bound);
    }
}
