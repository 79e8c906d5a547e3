package dev.txqueue.internal.store.admin;

import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.Cancellations;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Replies;
import dev.txqueue.internal.store.Retention;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.observation.Outcome;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Deletes messages by the batch, where they are still in one of the states that were asked for. */
public final class Purges {

    private final Cancellations cancellations;
    private final DeadLetters deadLetters;
    private final Transitions transitions;
    private final Journal journal;
    private final Retention retention;

    public Purges(
            Cancellations cancellations,
            DeadLetters deadLetters,
            Transitions transitions,
            Journal journal,
            Retention retention) {
        this.retention = retention;
        this.cancellations = cancellations;
        this.deadLetters = deadLetters;
        this.transitions = transitions;
        this.journal = journal;
    }

    /** Cancels locked messages and erases locked dead letters, leaving nothing of either. Returns how many. */
    public int erase(Session session, List<MessageRow> locked, Set<MessageState> states) {
        List<MessageRow> chosen = locked.stream()
                .filter(row -> states.contains(State.shown(row.state(), row.dueAt(), row.orderingKey(), session.now())))
                .toList();
        cancellations.cancel(session, chosen);
        List<MessageRow> letters = chosen.stream().filter(MessageRow::isDead).toList();
        letters.forEach(letter -> DedupKeys.free(session, letter.queue(), letter.dedupKey(), letter.id()));
        Replies.delete(session, MessageRows.ids(letters));
        transitions.delete(session, letters, Outcome.CANCELLED);

        // A locked notice is being acknowledged, or about to find that its letter is gone.
        Collection<MessageRow> notices = MessageRows.tryLock(
                        session, MessageRows.ids(deadLetters.notices(session, letters)))
                .values();
        if (!notices.isEmpty()) {
            erase(session, List.copyOf(notices), EnumSet.allOf(MessageState.class));
        }
        return chosen.size();
    }

    /** Erases what was left of large journals, a page to a transaction. */
    public void finish(Sessions sessions) {
        for (boolean hasMore = true; hasMore; ) {
            hasMore = sessions.transact(retention::trimJournals);
        }
    }

    /** Erases acknowledged messages. It waits for their dedup keys. */
    public int eraseHistory(Session session, List<MessageSummary> messages) {
        List<Long> ids = messages.stream().map(MessageSummary::id).toList();
        messages.forEach(message -> DedupKeys.free(session, message.queue(), message.dedupKey(), message.id()));
        Replies.delete(session, ids);
        return journal.deleteHistory(session, ids);
    }
}
