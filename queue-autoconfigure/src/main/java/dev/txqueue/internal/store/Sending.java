package dev.txqueue.internal.store;

import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.policy.QueuePolicies;
import java.util.ArrayList;
import java.util.List;

/** A database's part in what runs in a sender's transaction, at whatever isolation that has. */
public interface Sending {

    /**
     * Takes the messages' dedup keys, and stores those that are no duplicates with rising ids, and their nudges.
     * Afterwards {@link Session#now} is no later than when they were stored.
     */
    List<SendResult> insert(Session session, List<NewMessage> messages, QueuePolicies policies);

    /** Whether {@link #insert} stores these with one statement that waits for no key, and so needs no transaction. */
    default boolean isOneStatement(List<NewMessage> messages) {
        return false;
    }

    /** The messages that were sent with a key, read without locks. */
    default List<MessageRow> messagesWithKey(Session session, String queue, String key) {
        return DedupKeys.messages(session, queue, key);
    }

    /** Whether the session has itself sent a message that its snapshot shows and the other connections do not. */
    boolean isOwnSend(Session session, Sessions others, MessageRow row);

    /** Ends a dedup key's window, whichever message has it. */
    default void freeKey(Session session, String queue, String key) {
        DedupKeys.sql(session, "expire-dedup-key", queue, key).update();
    }

    /** Records limits for a SQL function that sends, where the database has one. Call it in a transaction. */
    default void shareLimits(Session session, List<Limit> limits) {}

    /** The limits of one queue or, under the empty name, of all that have none of their own. */
    record Limit(String queue, long dedupWindow, long payloadBytes) {}

    /** Cuts messages into lists of at most this many, each of which ends once it has reached this many bytes. */
    static List<List<NewMessage>> chunks(List<NewMessage> messages, int maxMessages, long maxBytes) {
        List<List<NewMessage>> chunks = new ArrayList<>();
        for (int from = 0, to = 0; from < messages.size(); from = to) {
            for (long bytes = 0; to < messages.size() && to - from < maxMessages && bytes < maxBytes; to++) {
                bytes += messages.get(to).content().size();
            }
            chunks.add(messages.subList(from, to));
        }
        return chunks;
    }
}
