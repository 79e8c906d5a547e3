package dev.txqueue.internal.store.admin;

import dev.txqueue.MessageState;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.BatchResult;
import dev.txqueue.internal.store.Endings;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.MessageRow;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Deletes messages by the batch, where they are still in one of the states that were asked for. */
public final class Purges {

    private final Endings endings;
    private final Journal journal;

    public Purges(Endings endings, Journal journal) {
        this.endings = endings;
        this.journal = journal;
    }

    /** Waits for no lock. */
    public BatchResult messages(Session session, List<Long> ids, Set<MessageState> states) {
        return BatchResult.upToFirstLocked(
                session,
                ids,
                row -> !row.isWaiting() || Endings.tryLockDedupKey(session, row),
                rows -> purge(session, rows, states));
    }

    /** Waits for the locks of the message and its dedup key. */
    public int message(Session session, long id, Set<MessageState> states) {
        Endings.lockDedupKeyOf(session, id);
        return purge(session, MessageRow.lock(session, id).stream().toList(), states);
    }

    public int history(Session session, List<Long> ids) {
        if (ids.isEmpty()) {
            return 0;
        }
        int deleted = session.sql("delete-history").with("ids", ids).update();
        journal.erase(session, ids);
        return deleted;
    }

    private int purge(Session session, Collection<MessageRow> locked, Set<MessageState> states) {
        List<MessageRow> chosen = locked.stream()
                .filter(row -> states.contains(State.shown(row.state(), row.dueAt(), row.group(), session.now())))
                .toList();
        endings.cancel(session, chosen.stream().filter(MessageRow::isWaiting).toList());
        endings.delete(session, chosen.stream().filter(MessageRow::isDead).toList());
        chosen.stream()
                .filter(row -> row.state() == State.RUNNING)
                .forEach(row ->
                        session.sql("mark-cancelled").with("id", row.id()).later());
        return chosen.size();
    }
}
