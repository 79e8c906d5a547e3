package dev.txqueue.internal.store;

import dev.txqueue.CancelResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageCounter;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.State;
import dev.txqueue.observation.Outcome;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** How a message that nobody wants any more is found, locked and ended: by key, by id or by its ttl. */
public final class Cancellations {

    private final Sending sending;
    private final Transitions transitions;
    private final MessageCounter counter;

    public Cancellations(Sending sending, Transitions transitions, MessageCounter counter) {
        this.sending = sending;
        this.transitions = transitions;
        this.counter = counter;
    }

    /** Deletes the waiting messages that have this key, and frees the key whatever it finds. It runs at any isolation. */
    public CancelResult cancel(Session session, String queue, String key) {
        // A read from a snapshot or another connection may go on listing a message that has been locked and found gone.
        Set<Long> tried = new HashSet<>();
        while (true) {
            sending.freeKey(session, queue, key);
            List<MessageRow> seen = sending.messagesWithKey(session, queue, key);
            List<Long> waiting = seen.stream()
                    .filter(row -> row.isWaiting() && tried.add(row.id()))
                    .map(MessageRow::id)
                    .sorted()
                    .toList();
            List<MessageRow> locked = waiting.stream()
                    .flatMap(id -> MessageRows.lock(session, id).stream())
                    .toList();
            if (locked.stream().anyMatch(MessageRow::isWaiting)) {
                end(session, locked.stream().filter(MessageRow::isWaiting).toList(), Outcome.CANCELLED);
                sending.freeKey(session, queue, key); // the first saw no key of a send that committed while it waited
                return CancelResult.CANCELLED;
            }
            if ((waiting.isEmpty() ? seen : locked).stream().anyMatch(row -> row.state() == State.RUNNING)) {
                return CancelResult.ALREADY_RUNNING;
            }
            if (waiting.isEmpty()) {
                return CancelResult.NOT_FOUND;
            }
        }
    }

    /** Deletes a waiting message, or marks a running one so that it ends with its delivery. */
    public CancelResult cancel(Session session, long id) {
        DedupKeys.lockKeyOf(session, id);
        MessageRow row = MessageRows.lock(session, id).orElse(null);
        if (row == null || row.isDead()) {
            return CancelResult.NOT_FOUND;
        }
        cancel(session, List.of(row));
        return row.isWaiting() ? CancelResult.CANCELLED : CancelResult.ALREADY_RUNNING;
    }

    /** The same for messages that the caller has locked, with their dedup keys. */
    public void cancel(Session session, Collection<MessageRow> locked) {
        List<MessageRow> waiting = locked.stream().filter(MessageRow::isWaiting).toList();
        waiting.forEach(row -> DedupKeys.free(session, row.queue(), row.dedupKey(), row.id()));
        end(session, waiting, Outcome.CANCELLED);
        locked.stream()
                .filter(row -> row.state() == State.RUNNING)
                .forEach(row ->
                        session.sql("mark-cancelled").with("id", row.id()).later());
    }

    /** Deletes up to this many waiting messages that are past their ttl, and returns their number. */
    public int expireWaiting(Session session, int limit) {
        List<Long> ids = session.sql("stale-ids")
                .with("now", session.now())
                .with("limit", limit)
                .longs();
        expire(session, ids);
        return ids.size();
    }

    /** Deletes these waiting messages, which the caller has locked. */
    public void expire(Session session, List<Long> ids) {
        end(session, MessageRows.peek(session, ids).values(), Outcome.EXPIRED);
    }

    /** Deletes and counts waiting messages that the caller has locked. */
    public void end(Session session, Collection<MessageRow> rows, Outcome outcome) {
        transitions.delete(session, rows, outcome);
        session.afterCommit(() -> rows.forEach(row -> counter.handled(row.queue(), outcome)));
    }
}
