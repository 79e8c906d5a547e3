package dev.txqueue.sample;

import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterException;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.sample.PaymentProvider.Card;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Retries and dead letters. */
@Component
class Payments {

    record Charge(long orderId, long cents, Card card) {}

    private static final Logger log = LoggerFactory.getLogger(Payments.class);

    private final PaymentProvider provider;
    private final Orders orders;

    Payments(PaymentProvider provider, Orders orders) {
        this.provider = provider;
        this.orders = orders;
    }

    /**
     * No transaction can undo a remote call, so this listener holds none. It may run twice, which the idempotency key
     * makes harmless. If the provider throws, TxQueue retries with backoff.
     */
    @QueueListener("payments")
    void charge(Charge charge, Delivery delivery) throws IOException {
        if (delivery.attempt() > 1) {
            log.info("RETRY: attempt {} to charge order {}", delivery.attempt(), charge.orderId());
        }
        if (!provider.charge("order-" + charge.orderId(), charge.cents(), charge.card())) {
            throw new DeadLetterException("The card was declined");
        }
        orders.markPaid(charge.orderId());
    }

    @DeadLetterListener("payments")
    void gaveUp(Charge charge, DeadLetter letter) {
        log.info("DEAD LETTER: order {} stays unpaid, and keeps its reminder ({})", charge.orderId(), letter.reason());
        orders.markPaymentFailed(charge.orderId());
    }
}
