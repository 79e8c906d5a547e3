package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageRow;
import org.jspecify.annotations.Nullable;

/** Notes that a key or group may have a message to unblock. Each commits with the change that caused it. */
public final class Nudges {

    private Nudges() {}

    /** Has a poller look at the message's key or group at this time, if it has one. */
    public static void add(Session session, MessageRow message, long dueAt) {
        if (message.takesTurns()) {
            add(session, message.queue(), message.orderingKey(), message.group(), dueAt);
        }
    }

    public static void add(
            Session session, String queue, @Nullable String orderingKey, @Nullable String group, long dueAt) {
        session.sql("nudge")
                .with("due", dueAt)
                .with("queue", queue)
                .with("orderingKey", orderingKey)
                .with("group", group)
                .later();
        session.wake(queue, dueAt);
    }
}
