package dev.txqueue.internal.send;

import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.Priority;
import dev.txqueue.SendResult;
import dev.txqueue.internal.payload.Headers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A queue or topic with its send options, each checked as it is set. */
public record DestinationOptions(
        Dispatcher dispatcher,
        String name,
        boolean isTopic,
        Timing timing,
        Keys keys,
        Priority priority,
        Map<String, String> headers)
        implements Destination {

    private static final Instant LATEST = Instant.parse("9999-12-31T00:00:00Z");

    /** When a message is due, and for how long. */
    public record Timing(
            @Nullable Duration delay,
            @Nullable Instant at,
            @Nullable Duration ttl) {

        static final Timing NONE = new Timing(null, null, null);

        public Timing {
            Assert.isTrue(delay == null || at == null, "delay and at conflict: set one of them");
        }
    }

    /** What ties a message to others. */
    public record Keys(
            @Nullable String orderingKey,
            @Nullable String group,
            @Nullable String dedupKey) {

        static final Keys NONE = new Keys(null, null, null);

        public Keys {
            Assert.isTrue(orderingKey == null || group == null, "orderingKey and group conflict: set one of them");
        }
    }

    public static DestinationOptions queue(Dispatcher dispatcher, String name) {
        return of(dispatcher, Limits.destination("The queue's name", name), false);
    }

    public static DestinationOptions topic(Dispatcher dispatcher, String name) {
        return of(dispatcher, Limits.destination("The topic's name", name), true);
    }

    private static DestinationOptions of(Dispatcher dispatcher, String name, boolean isTopic) {
        return new DestinationOptions(dispatcher, name, isTopic, Timing.NONE, Keys.NONE, Priority.NORMAL, Map.of());
    }

    @Override
    public DestinationOptions delay(Duration delay) {
        return with(new Timing(Limits.duration("delay", delay), timing.at(), timing.ttl()));
    }

    @Override
    public DestinationOptions at(Instant time) {
        Assert.notNull(time, "at must not be null");
        Assert.isTrue(
                !time.isBefore(Instant.EPOCH) && !time.isAfter(LATEST),
                () -> "at must be in the years 1970 to 9999, but is " + time);
        return with(new Timing(timing.delay(), time, timing.ttl()));
    }

    @Override
    public DestinationOptions ttl(Duration ttl) {
        return with(new Timing(timing.delay(), timing.at(), Limits.positiveDuration("ttl", ttl)));
    }

    @Override
    public DestinationOptions priority(Priority other) {
        Assert.notNull(other, "priority must not be null");
        return new DestinationOptions(dispatcher, name, isTopic, timing, keys, other, headers);
    }

    @Override
    public DestinationOptions orderingKey(String key) {
        return with(new Keys(Limits.key("orderingKey", key), keys.group(), keys.dedupKey()));
    }

    @Override
    public DestinationOptions group(String group) {
        return with(new Keys(keys.orderingKey(), Limits.key("group", group), keys.dedupKey()));
    }

    @Override
    public DestinationOptions dedupKey(String key) {
        return with(new Keys(keys.orderingKey(), keys.group(), Limits.key("dedupKey", key)));
    }

    @Override
    public DestinationOptions header(String header, String value) {
        return new DestinationOptions(
                dispatcher, name, isTopic, timing, keys, priority, Headers.with(headers, header, value));
    }

    @Override
    public SendResult send(Object payload) {
        Assert.notNull(payload, "The payload must not be null");
        return dispatcher.send(this, List.of(payload)).get(0);
    }

    @Override
    public List<SendResult> sendAll(List<?> payloads) {
        Assert.notNull(payloads, "The list of payloads must not be null");
        Assert.noNullElements(payloads, "A payload must not be null");
        Assert.isTrue(
                keys.dedupKey() == null || payloads.size() <= 1,
                "dedupKey and sendAll conflict: all but the first message would be duplicates. Send each with its own key");
        return dispatcher.send(this, payloads);
    }

    @Override
    public <T> CompletableFuture<T> request(Object payload, Class<T> replyType, Duration timeout) {
        Assert.notNull(payload, "The payload must not be null");
        Assert.notNull(replyType, "The reply type must not be null");
        Assert.isTrue(!isTopic, "request and topic conflict: only a queue has one listener to answer");
        Assert.isTrue(keys.dedupKey() == null, "request and dedupKey conflict: a duplicate would get no reply");
        Assert.isTrue(
                timing.equals(Timing.NONE),
                "request conflicts with delay, at and ttl: it is due at once, and its timeout is its ttl");
        return dispatcher.request(ttl(Limits.positiveDuration("timeout", timeout)), payload, replyType, timeout);
    }

    @Override
    public String toString() {
        return (isTopic ? "topic " : "queue ") + name;
    }

    private DestinationOptions with(Timing other) {
        return new DestinationOptions(dispatcher, name, isTopic, other, keys, priority, headers);
    }

    private DestinationOptions with(Keys other) {
        return new DestinationOptions(dispatcher, name, isTopic, timing, other, priority, headers);
    }
}
