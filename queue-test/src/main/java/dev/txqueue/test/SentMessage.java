package dev.txqueue.test;

import dev.txqueue.Destination;
import dev.txqueue.Priority;
import java.time.Duration;
import java.util.Map;
import org.assertj.core.api.AssertProvider;
import org.jspecify.annotations.Nullable;

/** One message as it was sent. Its {@code toString} shows the payload. */
public final class SentMessage implements AssertProvider<SentMessageAssert> {

    /**
     * What a {@link Destination} set.
     *
     * @param delay from the send to the due time, whether that was set by {@code delay} or by {@code at}. Of a debounced
     *     message, its quiet period
     * @param longestWait set with {@code debounceKey}
     */
    public record Options(
            Duration delay,
            @Nullable Duration ttl,
            Priority priority,
            @Nullable String orderingKey,
            @Nullable String group,
            @Nullable String dedupKey,
            @Nullable String debounceKey,
            @Nullable Duration longestWait) {}

    private final long id;
    private final String destination;
    private final boolean topic;
    private final StoredPayload payload;
    private final Map<String, String> headers;
    private final Options options;

    SentMessage(
            long id,
            String destination,
            boolean topic,
            StoredPayload payload,
            Map<String, String> headers,
            Options options) {
        this.id = id;
        this.destination = destination;
        this.topic = topic;
        this.payload = payload;
        this.headers = headers;
        this.options = options;
    }

    public long id() {
        return id;
    }

    /** The name of the queue or topic. */
    public String destination() {
        return destination;
    }

    public boolean isTopic() {
        return topic;
    }

    public @Nullable String type() {
        return payload.type();
    }

    /** Decodes the payload, or throws {@link IllegalArgumentException} if it is of another type. */
    public <T> T payload(Class<T> type) {
        return payload.as(type)
                .orElseThrow(() -> new IllegalArgumentException("This is not a " + type.getName() + ": " + this));
    }

    public Map<String, String> headers() {
        return headers;
    }

    public Options options() {
        return options;
    }

    @Override
    public SentMessageAssert assertThat() {
        return new SentMessageAssert(this);
    }

    StoredPayload stored() {
        return payload;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(topic ? "topic " : "queue ")
                .append(destination)
                .append(": ")
                .append(payload);
        append(text, "delay", options.delay().isZero() ? null : options.delay());
        append(text, "ttl", options.ttl());
        append(text, "priority", options.priority() == Priority.NORMAL ? null : options.priority());
        append(text, "orderingKey", options.orderingKey());
        append(text, "group", options.group());
        append(text, "dedupKey", options.dedupKey());
        append(text, "debounceKey", options.debounceKey());
        append(text, "longestWait", options.longestWait());
        append(text, "headers", headers.isEmpty() ? null : headers);
        return text.toString();
    }

    private static void append(StringBuilder text, String name, @Nullable Object value) {
        if (value != null) {
            text.append(", ").append(name).append('=').append(value);
        }
    }
}
