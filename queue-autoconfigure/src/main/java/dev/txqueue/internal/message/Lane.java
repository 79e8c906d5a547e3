package dev.txqueue.internal.message;

import org.jspecify.annotations.Nullable;

/** The messages of a queue that take turns. One of the three keys is set. */
public record Lane(
        String queue,
        @Nullable String orderingKey,
        @Nullable String group,
        @Nullable String debounceKey) {

    public static Lane ofGroup(String queue, String group) {
        return new Lane(queue, null, group, null);
    }
}
