package dev.txqueue.internal.store;

import dev.txqueue.CancelResult;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.Envelope;
import java.util.List;

/** What runs in a sender's transaction, at whatever isolation that has. */
public interface Sending {

    /** Stores the messages with rising ids. An envelope with a dedup key holds one message. */
    List<SendResult> insert(Session session, Envelope envelope, List<Content> contents);

    /** Deletes the waiting messages that have this dedup key, and frees the key. */
    CancelResult cancel(Session session, String queue, String dedupKey);

    /** Records limits for a SQL function that sends, where the database has one. Call it in a transaction. */
    default void shareLimits(Session session, List<Limit> limits) {}

    /** The limits of one queue or, under the empty name, of all that have none of their own. */
    record Limit(String queue, long dedupWindow, long payloadBytes) {}
}
