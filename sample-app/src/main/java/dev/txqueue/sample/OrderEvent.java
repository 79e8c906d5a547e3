package dev.txqueue.sample;

/** What the topic "orders" carries. */
sealed interface OrderEvent {

    long orderId();

    record OrderPlaced(long orderId) implements OrderEvent {}

    record OrderPaid(long orderId) implements OrderEvent {}
}
