package dev.txqueue.internal.broker.rabbit;

import com.rabbitmq.client.Delivery;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The last message that was stored from a RabbitMQ stream. A stream has no id, so only the message's checksum shows
 * that one of the same name is another stream.
 */
record StreamPosition(long offset, String checksum) {

    /** The consumer's argument for where to start, and the header in which each message has its offset. */
    static final String OFFSET = "x-stream-offset";

    /** What stands for the start, both in that argument and in the database. */
    static final String FIRST = "first";

    static @Nullable StreamPosition parse(String text) {
        String[] parts = text.split(":");
        return text.equals(FIRST) ? null : new StreamPosition(Long.parseLong(parts[0]), parts[1]);
    }

    static @Nullable StreamPosition of(Delivery delivery) {
        Map<String, Object> headers = delivery.getProperties().getHeaders();
        if (headers == null || !(headers.get(OFFSET) instanceof Long offset)) {
            return null;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(delivery.getBody());
        checksum.update(String.valueOf(delivery.getProperties().getMessageId()).getBytes(StandardCharsets.UTF_8));
        return new StreamPosition(offset, Long.toHexString(checksum.getValue()));
    }

    @Override
    public String toString() {
        return offset + ":" + checksum;
    }
}
