package dev.txqueue.internal.store;

import dev.txqueue.CancelResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.State;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** The ways other than an ack in which a message leaves the database. */
public final class Endings {

    private final Journal journal;

    public Endings(Journal journal) {
        this.journal = journal;
    }

    /**
     * Deletes a waiting message, or marks a running one so that it ends with its delivery.
     *
     * @param deletedFrom hears the queue of a deleted message, after the commit
     */
    public CancelResult cancel(Session session, long id, Consumer<String> deletedFrom) {
        lockDedupKeyOf(session, id);
        MessageRow row = MessageRow.lock(session, id).orElse(null);
        if (row == null || row.isDead()) {
            return CancelResult.NOT_FOUND;
        }
        if (row.isWaiting()) {
            cancel(session, List.of(row));
            session.afterCommit(() -> deletedFrom.accept(row.queue()));
            return CancelResult.CANCELLED;
        }
        session.sql("mark-cancelled").with("id", id).update();
        return CancelResult.ALREADY_RUNNING;
    }

    /** Deletes up to this many waiting messages that are past their ttl, and returns the queue of each. */
    public List<String> expireWaiting(Session session, int limit) {
        List<Long> ids = session.sql("stale-ids")
                .with("now", session.now())
                .with("limit", limit)
                .longs();
        return expire(session, ids);
    }

    /** Deletes these waiting messages, and returns the queue of each. */
    public List<String> expire(Session session, List<Long> ids) {
        Collection<MessageRow> rows = MessageRow.peek(session, ids).values();
        delete(session, rows);
        return rows.stream().map(MessageRow::queue).toList();
    }

    public void cancel(Session session, Collection<MessageRow> locked) {
        for (MessageRow row : locked) {
            if (row.dedupKey() != null) {
                freeDedupKey(session, row.queue(), row.dedupKey(), row.id());
            }
            if (row.wantsReply()) {
                Replies.fail(session, row.id(), "it was cancelled");
            }
        }
        delete(session, locked);
    }

    public void delete(Session session, Collection<MessageRow> locked) {
        for (MessageRow row : locked) {
            session.sql("delete-message").with("id", row.id()).later();
            // Such a letter holds nothing back, and if it is a topic's, no worker would ever read the nudge.
            if (row.state() != State.DEAD) {
                nudge(session, row, session.now());
            }
        }
        journal.erase(session, locked.stream().map(MessageRow::id).toList());
    }

    /** Where the application locks a key and then its message, the other order could deadlock its transaction. */
    public static void lockDedupKeyOf(Session session, long id) {
        if (locksKeysFirst(session)) {
            MessageRow row = MessageRow.peek(session, List.of(id)).get(id);
            if (row != null && row.isWaiting() && row.dedupKey() != null) {
                DedupKeys.sql(session, "lock-dedup-key", row.queue(), row.dedupKey())
                        .longs();
            }
        }
    }

    /** Returns false if a cancel would have to wait for the key, as it does where an open duplicate send locks it. */
    public static boolean tryLockDedupKey(Session session, MessageRow row) {
        String key = row.dedupKey();
        return key == null
                || !locksKeysFirst(session)
                || !DedupKeys.sql(session, "try-lock-dedup-key", row.queue(), key)
                        .longs()
                        .isEmpty()
                || DedupKeys.sql(session, "read-dedup-key", row.queue(), key)
                        .longs()
                        .isEmpty();
    }

    private static boolean locksKeysFirst(Session session) {
        return session.hasStatement("lock-dedup-key");
    }

    public static void freeDedupKey(Session session, String queue, String key, long messageId) {
        session.sql("free-dedup-key")
                .with("queue", queue)
                .with("key", key)
                .with("id", messageId)
                .later();
    }

    /** Has a poller look at the message's key or group at this time, if it has one. */
    public static void nudge(Session session, MessageRow row, long dueAt) {
        if (row.orderingKey() != null || row.group() != null) {
            session.sql("nudge")
                    .with("due", dueAt)
                    .with("queue", row.queue())
                    .with("orderingKey", row.orderingKey())
                    .with("group", row.group())
                    .later();
            session.wake(row.queue(), dueAt);
        }
    }
}
