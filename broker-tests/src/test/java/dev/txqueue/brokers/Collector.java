package dev.txqueue.brokers;

import static org.awaitility.Awaitility.await;

import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Takes whatever reaches the queue "in". */
final class Collector {

    record Received(@Nullable String type, @Nullable String key, Map<String, String> headers, String body) {}

    private final Queue<Received> received = new ConcurrentLinkedQueue<>();

    @QueueListener("in")
    void take(byte[] body, Delivery delivery) {
        received.add(new Received(
                delivery.type(), delivery.orderingKey(), delivery.headers(), new String(body, StandardCharsets.UTF_8)));
    }

    List<Received> await(int count) {
        return Services.await().until(() -> List.copyOf(received), all -> all.size() >= count);
    }

    /** All bodies so far, once this one is among them. */
    List<String> awaitLast(String body) {
        return Services.await().until(() -> awaitBodies(1), bodies -> bodies.contains(body));
    }

    List<String> awaitBodies(int count) {
        return await(count).stream().map(Received::body).toList();
    }
}
