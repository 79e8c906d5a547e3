package dev.txqueue;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is stored about a message.
 *
 * @param payload the stored payload as text, without decoding
 * @param payloadBase64 the stored bytes, where they are not UTF-8 and {@code payload} therefore cannot show them
 * @param attempts how many deliveries failed since the message was sent or last redriven
 * @param reason why it is a dead letter, if it is one
 * @param deliveries the recorded deliveries that have ended, oldest first
 * @param holder who has its lease, while it is running
 * @param result in history, what its listener returned, as the payload is shown
 * @param resultBase64 the stored result, where it is not UTF-8
 */
public record MessageDetails(
        long id,
        String queue,
        MessageState state,
        @Nullable String type,
        Priority priority,
        @Nullable String orderingKey,
        @Nullable String group,
        @Nullable String dedupKey,
        @Nullable String debounceKey,
        Map<String, String> headers,
        String codec,
        String payload,
        @Nullable String payloadBase64,
        Instant enqueuedAt,
        Instant dueAt,
        @Nullable Instant expiresAt,
        int attempts,
        DeadLetter.@Nullable Reason reason,
        List<Attempt> deliveries,
        @Nullable Holder holder,
        List<LogLine> log,
        @Nullable Progress progress,
        @Nullable String result,
        @Nullable String resultBase64) {

    /** The node that leased a message, and when. */
    public record Holder(String node, Instant since) {}

    /** A line from {@link Delivery#log}. */
    public record LogLine(Instant at, String text) {}

    /** The last {@link Delivery#progress}. */
    public record Progress(long done, long total) {}

    /** Leaves out the payload, headers and errors, so that logging a message leaks nothing. */
    @Override
    public String toString() {
        return "MessageDetails[id=" + id + ", queue=" + queue + ", state=" + state + "]";
    }
}
