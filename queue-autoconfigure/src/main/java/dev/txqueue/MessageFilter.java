package dev.txqueue;

import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Chooses among messages, dead letters and history. Every part that is set must match.
 *
 * @param key an ordering key, group, dedup key or debounce key
 * @param errorGroup the {@linkplain DeadLetterGroups.Group#id id} of a group of dead letters
 * @param headerNames headers that must be there, with any value
 * @param ended when it became a dead letter or was acknowledged
 * @param text what the payload or the last error contains
 */
public record MessageFilter(
        @Nullable String queue,
        Set<MessageState> states,
        @Nullable String type,
        @Nullable String key,
        Map<String, String> headers,
        @Nullable String errorGroup,
        @Nullable Set<Long> ids,
        Set<String> headerNames,
        @Nullable Span sent,
        @Nullable Span ended,
        @Nullable String text) {

    /** The most ids that a filter may name. */
    public static final int MAX_IDS = 1000;

    /** From one time up to but not including another. Null leaves that end open. */
    public record Span(@Nullable Instant from, @Nullable Instant until) {

        public Span {
            Assert.isTrue(from != null || until != null, "A span of time needs a start or an end");
            Assert.isTrue(
                    from == null || until == null || !until.isBefore(from),
                    "A span of time must not end before it starts");
        }

        public boolean contains(@Nullable Instant time) {
            return time != null && (from == null || !time.isBefore(from)) && (until == null || time.isBefore(until));
        }
    }

    public MessageFilter {
        Assert.notEmpty(states, "A filter needs at least one state");
        states = Collections.unmodifiableSet(EnumSet.copyOf(states));
        headers = Collections.unmodifiableMap(new TreeMap<>(headers));
        headers.forEach(
                (name, value) -> Limits.text("The header '" + Limits.name("A header's name", name) + "'", value));
        headerNames.forEach(name -> Limits.name("A header's name", name));
        headerNames = Set.copyOf(headerNames);
        // TxQueue's own queues have longer names than an application may give.
        queue = queue == null ? null : Limits.key("The queue's name", queue);
        type = type == null ? null : Limits.name("The type", type);
        key = key == null ? null : Limits.key("The key", key);
        text = text == null ? null : Limits.key("The text", text);
        if (ids != null) {
            Assert.isTrue(!ids.isEmpty() && ids.size() <= MAX_IDS, "A filter's ids must number from 1 to " + MAX_IDS);
            Assert.noNullElements(ids, "A filter's ids must not be null");
            ids = Set.copyOf(ids);
        }
    }

    /** Everything in every queue. */
    public static MessageFilter all() {
        return new MessageFilter(
                null, EnumSet.allOf(MessageState.class), null, null, Map.of(), null, null, Set.of(), null, null, null);
    }

    /** Everything in one queue. */
    public static MessageFilter inQueue(String queue) {
        return all().withQueue(queue);
    }

    public MessageFilter withQueue(String name) {
        return with(it -> it.queue = Limits.key("The queue's name", name));
    }

    /** In any of these states. */
    public MessageFilter withState(MessageState... anyOf) {
        return with(it -> it.states = Set.copyOf(List.of(anyOf)));
    }

    public MessageFilter withType(String name) {
        return with(it -> it.type = Limits.name("The type", name));
    }

    public MessageFilter withKey(String value) {
        return with(it -> it.key = Limits.key("The key", value));
    }

    /** Adds to the headers that must match. */
    public MessageFilter withHeader(String name, String value) {
        return with(it -> it.headers.put(Limits.name("A header's name", name), value));
    }

    /** Adds to the headers that must be there, whatever their values. */
    public MessageFilter withHeader(String name) {
        return with(it -> it.headerNames.add(name));
    }

    /** The dead letters of one group. */
    public MessageFilter withErrorGroup(String id) {
        return withState(MessageState.DEAD).with(it -> it.errorGroup = Limits.name("The error group", id));
    }

    /** Among these messages alone, such as those that an operator has seen. Up to {@link #MAX_IDS}. */
    public MessageFilter withIds(Collection<Long> anyOf) {
        return with(it -> it.ids = new HashSet<>(anyOf));
    }

    /** Sent in this {@link Span}. */
    public MessageFilter sentBetween(@Nullable Instant from, @Nullable Instant until) {
        return with(it -> it.sent = new Span(from, until));
    }

    /** Acknowledged, or made a dead letter, in this {@link Span}. */
    public MessageFilter endedBetween(@Nullable Instant from, @Nullable Instant until) {
        return with(it -> it.ended = new Span(from, until));
    }

    /** With this text, in this case, in the stored payload or in the last error and its stack trace. */
    public MessageFilter withText(String value) {
        return with(it -> it.text = Limits.key("The text", value));
    }

    private MessageFilter with(Consumer<Copy> change) {
        Copy it = new Copy(this);
        change.accept(it);
        return new MessageFilter(
                it.queue,
                it.states,
                it.type,
                it.key,
                it.headers,
                it.errorGroup,
                it.ids,
                it.headerNames,
                it.sent,
                it.ended,
                it.text);
    }

    private static final class Copy {

        private final Map<String, String> headers;
        private final Set<String> headerNames;
        private @Nullable String queue;
        private Set<MessageState> states;
        private @Nullable String type;
        private @Nullable String key;
        private @Nullable String errorGroup;
        private @Nullable Set<Long> ids;
        private @Nullable Span sent;
        private @Nullable Span ended;
        private @Nullable String text;

        Copy(MessageFilter of) {
            headers = new TreeMap<>(of.headers);
            headerNames = new HashSet<>(of.headerNames);
            queue = of.queue;
            states = of.states;
            type = of.type;
            key = of.key;
            errorGroup = of.errorGroup;
            ids = of.ids;
            sent = of.sent;
            ended = of.ended;
            text = of.text;
        }
    }
}
