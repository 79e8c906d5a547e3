package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import java.util.List;

/** Deletes what has been kept long enough, in small batches that skip what another node is deleting. */
public final class Retention {

    private static final int BATCH = 500;

    private final Journal journal;

    public Retention(Journal journal) {
        this.journal = journal;
    }

    /** One statement, which spares an idle node the transaction of {@link #trim}. */
    public boolean isDue(Session session) {
        return session.sql("has-old-rows").single(row -> row.getInt(1) == 1);
    }

    /** Deletes one batch each of history, dedup keys and replies. Returns whether more may be left. */
    public boolean trim(Session session) {
        List<Long> history = old(session, "old-history").longs();
        if (!history.isEmpty()) {
            session.sql("delete-history").with("ids", history).update();
            journal.erase(session, history);
        }
        record Key(String queue, String key, long messageId) {}
        List<Key> keys =
                old(session, "old-dedup-keys").list(row -> new Key(row.getString(1), row.getString(2), row.getLong(3)));
        keys.forEach(key -> Endings.freeDedupKey(session, key.queue(), key.key(), key.messageId()));

        List<Long> replies = old(session, "old-replies").longs();
        replies.forEach(id -> Replies.delete(session, id));
        return history.size() == BATCH || keys.size() == BATCH || replies.size() == BATCH;
    }

    private static Sql old(Session session, String statement) {
        return session.sql(statement).with("now", session.now()).with("limit", BATCH);
    }
}
