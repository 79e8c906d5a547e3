package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Lane;
import java.util.List;
import java.util.stream.Stream;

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

    /** Deletes one batch each of history, discarded letters, dedup keys, replies and groups' limits. Returns whether more may be left. */
    public boolean trim(Session session) {
        boolean hasMoreHistory = trimHistory(session, session.now());
        List<Long> letters = old(session, "unawaited-letters").longs();
        journal.deleteHistory(session, letters);

        record Key(String queue, String key, long messageId) {}
        List<Key> keys =
                old(session, "old-dedup-keys").list(row -> new Key(row.getString(1), row.getString(2), row.getLong(3)));
        keys.forEach(key -> DedupKeys.free(session, key.queue(), key.key(), key.messageId()));

        List<Long> replies = old(session, "old-replies").longs();
        Replies.delete(session, replies);
        List<Lane> groups = old(session, "old-groups").list(row -> Lane.ofGroup(row.getString(1), row.getString(2)));
        groups.forEach(lane -> session.sql("delete-group")
                .with("queue", lane.queue())
                .with("group", lane.group())
                .with("now", session.now())
                .later());
        return hasMoreHistory || Stream.of(letters, keys, replies, groups).anyMatch(batch -> batch.size() == BATCH);
    }

    /** Erases some of the journals that others have left to upkeep. Returns whether more may be left. */
    public boolean trimJournals(Session session) {
        return trimHistory(session, 0);
    }

    private boolean trimHistory(Session session, long until) {
        List<Long> ids = old(session, "old-history").with("now", until).longs();
        session.sql("delete-history").in("ids", ids).update();
        return journal.erase(session, ids) || ids.size() == BATCH;
    }

    private static Sql old(Session session, String statement) {
        return session.sql(statement).with("now", session.now()).with("limit", BATCH);
    }
}
