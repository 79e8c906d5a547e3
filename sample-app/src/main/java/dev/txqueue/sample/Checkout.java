package dev.txqueue.sample;

import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.StepFailedException;
import dev.txqueue.Workflow;
import dev.txqueue.sample.PaymentProvider.Card;
import dev.txqueue.sample.Payments.Charge;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** A workflow. It follows an order until that is paid or given up, which can take weeks and any number of restarts. */
@Component
class Checkout {

    record CheckOut(long orderId, long cents, Card card) {}

    private static final Logger log = LoggerFactory.getLogger(Checkout.class);
    private static final Duration TIME_TO_PAY = Duration.ofDays(7);

    private final Orders orders;
    private final Outbox outbox;

    Checkout(Orders orders, Outbox outbox) {
        this.orders = orders;
        this.outbox = outbox;
    }

    /** After each wait this runs again from the top. What it has done is then answered from its records. */
    @QueueListener("checkout")
    void checkOut(CheckOut order, Workflow flow) {
        Optional<Card> card = Optional.of(order.card());
        while (card.isPresent()) {
            try {
                flow.call("charge", outbox.queue("payments"), new Charge(order.orderId(), order.cents(), card.get()));
                return;
            } catch (StepFailedException declined) {
                flow.step("ask", () -> log.info("WAITING: order {} needs another card", order.orderId()));
                card = flow.awaitSignal("card", Card.class, TIME_TO_PAY);
            }
        }
        flow.transactionalStep("cancel", () -> orders.cancel(order.orderId()));
    }
}
