package dev.txqueue;

import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Chooses among messages, dead letters and history. Every part that is set must match exactly.
 *
 * @param key an ordering key, group or dedup key
 * @param errorGroup the {@linkplain DeadLetterGroups.Group#id id} of a group of dead letters
 */
public record MessageFilter(
        @Nullable String queue,
        Set<MessageState> states,
        @Nullable String type,
        @Nullable String key,
        Map<String, String> headers,
        @Nullable String errorGroup,
        @Nullable Set<Long> ids) {

    /** The most ids that a filter may name. */
    public static final int MAX_IDS = 1000;

    public MessageFilter {
        Assert.notEmpty(states, "A filter needs at least one state");
        states = Collections.unmodifiableSet(EnumSet.copyOf(states));
        headers = Collections.unmodifiableMap(new TreeMap<>(headers));
        headers.forEach(
                (name, value) -> Limits.text("The header '" + Limits.name("A header's name", name) + "'", value));
        // TxQueue's own queues have longer names than an application may give.
        queue = queue == null ? null : Limits.key("The queue's name", queue);
        type = type == null ? null : Limits.name("The type", type);
        key = key == null ? null : Limits.key("The key", key);
        if (ids != null) {
            Assert.isTrue(!ids.isEmpty() && ids.size() <= MAX_IDS, "A filter's ids must number from 1 to " + MAX_IDS);
            Assert.noNullElements(ids, "A filter's ids must not be null");
            ids = Set.copyOf(ids);
        }
    }

    /** Everything in every queue. */
    public static MessageFilter all() {
        return new MessageFilter(null, EnumSet.allOf(MessageState.class), null, null, Map.of(), null, null);
    }

    /** Everything in one queue. */
    public static MessageFilter inQueue(String queue) {
        return new MessageFilter(Limits.key("The queue's name", queue), all().states, null, null, Map.of(), null, null);
    }

    /** In any of these states. */
    public MessageFilter withState(MessageState... anyOf) {
        return new MessageFilter(queue, Set.copyOf(List.of(anyOf)), type, key, headers, errorGroup, ids);
    }

    public MessageFilter withType(String name) {
        return new MessageFilter(queue, states, Limits.name("The type", name), key, headers, errorGroup, ids);
    }

    public MessageFilter withKey(String value) {
        return new MessageFilter(queue, states, type, Limits.key("The key", value), headers, errorGroup, ids);
    }

    /** Adds to the headers that must match. */
    public MessageFilter withHeader(String name, String value) {
        Map<String, String> more = new TreeMap<>(headers);
        more.put(Limits.name("A header's name", name), value);
        return new MessageFilter(queue, states, type, key, more, errorGroup, ids);
    }

    /** The dead letters of one group. */
    public MessageFilter withErrorGroup(String id) {
        return new MessageFilter(
                queue, Set.of(MessageState.DEAD), type, key, headers, Limits.name("The error group", id), ids);
    }

    /** Among these messages alone, such as those that an operator has seen. Up to {@link #MAX_IDS}. */
    public MessageFilter withIds(Collection<Long> anyOf) {
        return new MessageFilter(queue, states, type, key, headers, errorGroup, new HashSet<>(anyOf));
    }
}
