package dev.txqueue.internal.broker.rabbit;

import dev.txqueue.OutgoingMessage;
import dev.txqueue.SendInterceptor;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a send that a relay could never pass on to RabbitMQ, while the caller can still roll back. It names none of
 * the client's classes.
 *
 * @param queues those that are relayed to RabbitMQ
 * @param topics those that such a queue subscribes to
 */
public record AmqpLimits(Set<String> queues, Set<String> topics) implements SendInterceptor {

    /** The longest name of a header, type, exchange or routing key. */
    public static final int NAME_BYTES = 255;

    /** RabbitMQ takes these as lists of further routing keys, and refuses text. */
    private static final Set<String> ROUTING_HEADERS = Set.of("CC", "BCC");

    @Override
    public void beforeSend(OutgoingMessage message) {
        if (!(message.isTopic() ? topics : queues).contains(message.destination())) {
            return;
        }
        checkLength(message, "type name", message.type());
        for (String header : message.headers().keySet()) {
            checkLength(message, "header name", header);
            if (ROUTING_HEADERS.contains(header)) {
                throw refused(message, "keeps the header name '" + header + "' for routing");
            }
        }
    }

    private static void checkLength(OutgoingMessage message, String what, @Nullable String name) {
        if (name != null && name.getBytes(StandardCharsets.UTF_8).length > NAME_BYTES) {
            throw refused(message, "takes no %s of over %d bytes, such as '%s'".formatted(what, NAME_BYTES, name));
        }
    }

    private static IllegalArgumentException refused(OutgoingMessage message, String why) {
        return new IllegalArgumentException(
                "'%s' is relayed to RabbitMQ, which %s".formatted(message.destination(), why));
    }
}
