package dev.txqueue.internal.message;

import dev.txqueue.Priority;
import org.jspecify.annotations.Nullable;

/**
 * Where and when messages go: what all the messages of one send share.
 *
 * @param at the due time, or null to count {@code delay} from now
 * @param unrouted whether {@code queue} is a topic with no subscriber, which makes each message a dead letter
 */
public record Envelope(
        String queue,
        long delay,
        @Nullable Long at,
        Priority priority,
        @Nullable String orderingKey,
        @Nullable String group,
        @Nullable String dedupKey,
        long dedupWindow,
        boolean wantsReply,
        boolean unrouted) {

    /** Due at once, with no options. */
    public static Envelope plain(String queue) {
        return new Envelope(queue, 0, null, Priority.NORMAL, null, null, null, 0, false, false);
    }

    public boolean startsBlocked() {
        return orderingKey != null || group != null;
    }

    /** When a poller first has something to do about a message sent at this time. */
    public long wakeAt(long now) {
        return orderingKey != null ? now : Math.max(now, at != null ? at : now + delay);
    }
}
