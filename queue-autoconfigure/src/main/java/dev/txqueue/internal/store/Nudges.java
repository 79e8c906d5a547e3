package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Lane;
import dev.txqueue.internal.message.MessageRow;

/** Notes that a key or group may have a message to unblock. Each commits with the change that caused it. */
public final class Nudges {

    private Nudges() {}

    /** Has a poller look at the message's key or group at this time, if it has one. */
    public static void add(Session session, MessageRow message, long dueAt) {
        if (message.takesTurns()) {
            add(session, message.lane(), dueAt);
        }
    }

    public static void add(Session session, Lane lane, long dueAt) {
        addQuietly(session, lane, dueAt);
        session.wake(lane.queue(), dueAt);
    }

    /** For a caller that sees to the wake-up. */
    public static void addQuietly(Session session, Lane lane, long dueAt) {
        session.sql("nudge")
                .with("due", dueAt)
                .with("queue", lane.queue())
                .with("orderingKey", lane.orderingKey())
                .with("group", lane.group())
                .with("debounceKey", lane.debounceKey())
                .later();
    }
}
