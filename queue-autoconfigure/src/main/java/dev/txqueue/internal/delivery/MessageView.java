package dev.txqueue.internal.delivery;

import dev.txqueue.Delivery;
import dev.txqueue.Lease;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.message.Tick;
import dev.txqueue.internal.payload.Headers;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a {@link Delivery} and a {@link Lease} both show of their message. */
public abstract class MessageView {

    public final StoredMessage message;
    private volatile @Nullable Map<String, String> headers;

    public MessageView(StoredMessage message) {
        this.message = message;
    }

    public long id() {
        return message.id();
    }

    public String queue() {
        return message.queue();
    }

    public @Nullable String type() {
        return message.type();
    }

    public @Nullable String orderingKey() {
        return message.orderingKey();
    }

    public Map<String, String> headers() {
        Map<String, String> read = headers;
        if (read == null) {
            read = Headers.read(message.headers());
            headers = read;
        }
        return read;
    }

    public Instant enqueuedAt() {
        return Micros.toInstant(message.enqueuedAt());
    }

    public @Nullable Instant scheduledAt() {
        return Tick.timeOf(message);
    }

    public int attempt() {
        return message.attempts() + 1;
    }

    public boolean isRedelivered() {
        return message.isRedelivered();
    }

    @Override
    public String toString() {
        return message.toString();
    }
}
