package dev.txqueue.docs;

import dev.txqueue.AtMostOnce;
import dev.txqueue.MessageType;
import dev.txqueue.TimeToLive;
import jakarta.validation.constraints.NotBlank;

/** The payload types of the manual's examples. */
final class Payloads {

    private Payloads() {}

    record Email(@NotBlank String to, String subject) {}

    record Document(long id, String text) {}

    record Query(String product) {}

    record Quote(long cents) {}

    record Export(int pages) {}

    record Remind(long orderId) {}

    sealed interface OrderEvent permits OrderPlaced, OrderPaid {}

    @MessageType(value = "order-placed", aliases = "OrderCreated")
    record OrderPlaced(long orderId) implements OrderEvent {}

    record OrderPaid(long orderId) implements OrderEvent {}

    @TimeToLive("10s")
    record PriceTick(String symbol, long cents) {}

    @AtMostOnce
    record SendFax(String number) {}
}
