package dev.txqueue.internal.send;

import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.Priority;
import dev.txqueue.Recurrence;
import dev.txqueue.SendResult;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.payload.Headers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** A queue or topic with its send options and headers. */
public record DefaultDestination(
        Dispatcher dispatcher, String name, boolean isTopic, SendOptions options, Map<String, String> headers)
        implements Destination {

    public static DefaultDestination queue(Dispatcher dispatcher, String name) {
        return new DefaultDestination(
                dispatcher, Limits.destination("The queue's name", name), false, SendOptions.NONE, Map.of());
    }

    public static DefaultDestination topic(Dispatcher dispatcher, String name) {
        return new DefaultDestination(
                dispatcher, Limits.destination("The topic's name", name), true, SendOptions.NONE, Map.of());
    }

    @Override
    public Destination delay(Duration delay) {
        return with(options.delay(delay));
    }

    @Override
    public Destination at(Instant time) {
        return with(options.at(time));
    }

    @Override
    public Destination ttl(Duration ttl) {
        return with(options.ttl(ttl));
    }

    @Override
    public Destination priority(Priority priority) {
        return with(options.priority(priority));
    }

    @Override
    public Destination orderingKey(String key) {
        return with(options.orderingKey(key));
    }

    @Override
    public Destination group(String group) {
        return with(options.group(group));
    }

    @Override
    public Destination dedupKey(String key) {
        return with(options.dedupKey(key));
    }

    @Override
    public Destination debounce(String key, Duration quiet, Duration longestWait) {
        return with(options.debounce(key, quiet, longestWait));
    }

    @Override
    public Destination header(String header, String value) {
        return new DefaultDestination(dispatcher, name, isTopic, options, Headers.with(headers, header, value));
    }

    @Override
    public SendResult send(Object payload) {
        return dispatcher
                .send(name, 1, () -> Stream.of(new Draft(this, payload)))
                .get(0);
    }

    @Override
    public List<SendResult> sendAll(List<?> payloads) {
        Assert.notNull(payloads, "The list of payloads must not be null");
        Assert.isTrue(
                options.dedupKey() == null || payloads.size() <= 1,
                "dedupKey and sendAll conflict: all but the first message would be duplicates. Give each its own key");
        return dispatcher.send(name, payloads.size(), () -> payloads.stream().map(payload -> new Draft(this, payload)));
    }

    @Override
    public <T> List<SendResult> sendAll(List<T> payloads, BiFunction<Destination, ? super T, Destination> optionsOf) {
        Assert.notNull(payloads, "The list of payloads must not be null");
        Assert.notNull(optionsOf, "The function for options must not be null");
        return dispatcher.send(
                name,
                payloads.size(),
                () -> payloads.stream().map(payload -> {
                    Assert.notNull(payload, "The payload must not be null");
                    if (optionsOf.apply(this, payload) instanceof DefaultDestination own
                            && own.dispatcher.equals(dispatcher)) {
                        return new Draft(own, payload);
                    }
                    throw new IllegalArgumentException(
                            "The function for options must return a destination of this outbox");
                }));
    }

    @Override
    public void schedule(String scheduleName, Recurrence recurrence, Object payload) {
        Limits.scheduleName(scheduleName);
        Assert.notNull(recurrence, "The recurrence must not be null");
        Assert.isTrue(options.dedupKey() == null, "schedule and dedupKey conflict: later ticks would be duplicates");
        Assert.isTrue(options.debounceKey() == null, "schedule and debounce conflict: a tick would replace another");
        Assert.isTrue(
                options.delay() == null && options.at() == null,
                "schedule conflicts with delay and at: for a later start, use Recurrence.from");
        dispatcher.schedule(scheduleName, recurrence, new Draft(this, payload));
    }

    @Override
    public <T> CompletableFuture<T> request(Object payload, Class<T> replyType, Duration timeout) {
        Assert.notNull(replyType, "The reply type must not be null");
        Assert.isTrue(!isTopic, "request and topic conflict: only a queue has one listener to answer");
        Assert.isTrue(
                options.debounceKey() == null, "request and debounce conflict: a replaced message would get no reply");
        Assert.isTrue(options.dedupKey() == null, "request and dedupKey conflict: a duplicate would get no reply");
        Assert.isTrue(
                options.delay() == null && options.at() == null && options.ttl() == null,
                "request conflicts with delay, at and ttl: it is due at once, and its timeout is its ttl");
        return dispatcher.request(
                new Draft(
                        with(options.ttl(Limits.positiveDuration("timeout", timeout))
                                .withReply()),
                        payload),
                replyType,
                timeout);
    }

    @Override
    public String toString() {
        return (isTopic ? "topic " : "queue ") + name;
    }

    public DefaultDestination with(SendOptions other) {
        return new DefaultDestination(dispatcher, name, isTopic, other, headers);
    }
}
