package dev.txqueue.sample;

import dev.txqueue.QueueListener;
import dev.txqueue.sample.OrderEvent.OrderPaid;
import dev.txqueue.sample.OrderEvent.OrderPlaced;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** A subscriber with one listener per type. The events' ordering key keeps shipping from overtaking packing. */
@Component
class Warehouse {

    private static final Logger log = LoggerFactory.getLogger(Warehouse.class);

    @QueueListener(value = "warehouse", topic = "orders")
    void pack(OrderPlaced event) {
        log.info("Packed order {}", event.orderId());
    }

    @QueueListener(value = "warehouse", topic = "orders")
    void ship(OrderPaid event) {
        log.info("Shipped order {}", event.orderId());
    }
}
