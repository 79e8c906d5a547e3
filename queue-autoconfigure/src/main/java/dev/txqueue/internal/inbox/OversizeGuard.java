package dev.txqueue.internal.inbox;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.internal.broker.BrokerHeaders;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a dead letter of a record that was too large for an inbox. It waits for the record's turn, so that the letter
 * holds back the later messages of its key and not the earlier ones.
 *
 * @param queues those that have an inbox
 */
public record OversizeGuard(Set<String> queues, long maxBytes) implements DeliveryInterceptor {

    @Override
    public void around(Delivery delivery, Invocation invocation) throws Throwable {
        DeadLetterException refusal = refusal(delivery);
        if (refusal != null) {
            throw refusal;
        }
        invocation.proceed();
    }

    /** A failure that names no message has the batch halved, so that the others are delivered and not just acked. */
    @Override
    public void aroundBatch(List<Delivery> deliveries, Invocation invocation) throws Throwable {
        for (Delivery delivery : deliveries) {
            DeadLetterException refusal = refusal(delivery);
            if (refusal != null) {
                throw refusal;
            }
        }
        invocation.proceed();
    }

    private @Nullable DeadLetterException refusal(Delivery delivery) {
        String size = queues.contains(delivery.queue()) ? delivery.headers().get(BrokerHeaders.OVERSIZE) : null;
        return size == null || Long.parseLong(size) <= maxBytes
                ? null
                : new DeadLetterException("The record is %s bytes, over the limit of %d (txqueue.max-payload-size)"
                        .formatted(size, maxBytes));
    }
}
