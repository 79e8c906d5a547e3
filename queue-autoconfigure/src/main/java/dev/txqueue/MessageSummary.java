package dev.txqueue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message in a list. {@link QueueAdmin#find} has the rest.
 *
 * @param endedAt when it became a dead letter or was acknowledged
 * @param attempts how many deliveries failed since the message was sent or last redriven
 * @param reason why it is a dead letter, if it is one
 * @param lastError set only for a dead letter
 */
public record MessageSummary(
        long id,
        String queue,
        MessageState state,
        @Nullable String type,
        Priority priority,
        @Nullable String orderingKey,
        @Nullable String group,
        @Nullable String dedupKey,
        @Nullable String debounceKey,
        Instant enqueuedAt,
        Instant dueAt,
        @Nullable Instant endedAt,
        int attempts,
        DeadLetter.@Nullable Reason reason,
        @Nullable String lastError) {

    /** Leaves out the error, so that logging a message leaks nothing. */
    @Override
    public String toString() {
        return "MessageSummary[id=" + id + ", queue=" + queue + ", state=" + state + "]";
    }
}
