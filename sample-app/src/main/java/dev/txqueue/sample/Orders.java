package dev.txqueue.sample;

import dev.txqueue.CancelResult;
import dev.txqueue.Outbox;
import dev.txqueue.sample.Checkout.CheckOut;
import dev.txqueue.sample.Mail.RemindToPay;
import dev.txqueue.sample.Mail.SendReceipt;
import dev.txqueue.sample.OrderEvent.OrderPaid;
import dev.txqueue.sample.OrderEvent.OrderPlaced;
import dev.txqueue.sample.PaymentProvider.Card;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Each method changes an order and sends what must follow from that. Both commit, or neither does. */
@Service
class Orders {

    private static final Logger log = LoggerFactory.getLogger(Orders.class);

    private final OrderRepository repository;
    private final Outbox outbox;

    Orders(OrderRepository repository, Outbox outbox) {
        this.repository = repository;
        this.outbox = outbox;
    }

    @Transactional
    public Order place(NewOrder request) {
        Order order = repository.insert(request.product(), request.quantity());
        publish(new OrderPlaced(order.id()));
        outbox.queue("checkout")
                .dedupKey(checkoutKey(order.id()))
                .send(new CheckOut(order.id(), order.totalCents(), request.card()));
        outbox.queue("reminders")
                .delay(Duration.ofDays(3))
                .dedupKey(reminderKey(order.id()))
                .send(new RemindToPay(order.id()));

        // If this throws, the order and the messages above are rolled back together.
        repository.takeFromStock(order);
        return order;
    }

    /** Returns false if the order's checkout has ended. */
    public boolean offerCard(Order order, Card card) {
        return outbox.signal("checkout", checkoutKey(order.id()), "card", card);
    }

    @Transactional
    public void cancel(long orderId) {
        if (repository.updateUnpaid(orderId, Order.Status.CANCELLED)) {
            repository.returnToStock(orderId);
            log.info("Order {} was never paid, and is cancelled", orderId);
        }
    }

    /** Safe to call twice, as a listener that is not transactional may. */
    @Transactional
    public void markPaid(long orderId) {
        if (repository.updateUnpaid(orderId, Order.Status.PAID)) {
            publish(new OrderPaid(orderId));
            outbox.send("receipts", new SendReceipt(orderId));
            CancelResult reminder = outbox.cancel("reminders", reminderKey(orderId));
            log.info("Order {} is paid. Its reminder: {}", orderId, reminder);
        }
    }

    public void markPaymentFailed(long orderId) {
        repository.updateUnpaid(orderId, Order.Status.PAYMENT_FAILED);
    }

    /** Every subscriber sees one order's events in order, and different orders side by side. */
    private void publish(OrderEvent event) {
        outbox.topic("orders").orderingKey("order-" + event.orderId()).send(event);
    }

    private static String checkoutKey(long orderId) {
        return "order-" + orderId;
    }

    private static String reminderKey(long orderId) {
        return "unpaid-" + orderId;
    }
}
