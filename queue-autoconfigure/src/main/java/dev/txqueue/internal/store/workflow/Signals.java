package dev.txqueue.internal.store.workflow;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Ending;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.WorkflowJournal;
import dev.txqueue.observation.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Signals on their way to workflows. A sender inserts one and a nudge, and locks nothing. */
public final class Signals implements Transitions.EndListener {

    /** A signal that has not been awaited yet. */
    public record Signal(long id, Encoded payload) {}

    private final Sending sending;
    private final Sessions side;
    private final Journal journal;
    private final Predicate<Session> hasFixedSnapshot;

    /** @param side for a workflow that a sender with a fixed snapshot cannot see */
    public Signals(Sending sending, Sessions side, Journal journal, Predicate<Session> hasFixedSnapshot) {
        this.journal = journal;
        this.sending = sending;
        this.side = side;
        this.hasFixedSnapshot = hasFixedSnapshot;
    }

    /** Returns whether the queue has a message with this key. Until it runs, nothing says whether that is a workflow. */
    public boolean send(Session session, String queue, String key, String name, Encoded payload) {
        List<MessageRow> seen = DedupKeys.messages(session, queue, key);
        List<MessageRow> rows = hasFixedSnapshot.test(session) ? asTheyAreNow(session, queue, key, seen) : seen;
        // A key that has been freed or has run out can be on several.
        Optional<MessageRow> workflow = rows.stream()
                .filter(row -> !row.isDebounced() && !row.cancelled())
                .max(Comparator.comparing((MessageRow row) -> !row.isDead()).thenComparingLong(MessageRow::id));
        workflow.ifPresent(row -> send(session, row, name, payload));
        return workflow.isPresent();
    }

    public static void send(Session session, MessageRow row, String name, Encoded payload) {
        session.sql("insert-signal")
                .with("workflow", row.id())
                .with("now", session.now())
                .with("name", name)
                .with("codec", payload.codec())
                .with("payload", payload.bytes())
                .later();
        WorkflowJournal.nudge(session, row.queue(), row.id(), session.now());
    }

    /**
     * What only the snapshot shows is either the transaction's own send, or has ended or been moved since. What only the
     * other connections show is either younger than the snapshot, or the transaction has {@linkplain #ended ended} it.
     */
    private List<MessageRow> asTheyAreNow(Session session, String queue, String key, List<MessageRow> snapshot) {
        List<MessageRow> rows = new ArrayList<>(side.call(fresh -> DedupKeys.messages(fresh, queue, key)));
        List<Long> committed = MessageRows.ids(rows);
        List<Long> shown = MessageRows.ids(snapshot);
        List<Long> ended = Journal.ended(
                session, committed.stream().filter(id -> !shown.contains(id)).toList());
        rows.removeIf(row -> ended.contains(row.id()));
        snapshot.stream()
                .filter(row -> !committed.contains(row.id()) && sending.isOwnSend(session, side, row))
                .forEach(rows::add);
        return rows;
    }

    /** Leaving a journal to upkeep makes a mark that the transaction can see. One that never ran would have none. */
    @Override
    public void ended(Session session, List<Ending> endings) {
        if (hasFixedSnapshot.test(session)) {
            journal.erase(
                    session,
                    endings.stream()
                            .filter(ending -> ending.outcome() == Outcome.CANCELLED)
                            .map(Ending::message)
                            .filter(row -> row.isWaiting()
                                    && !row.mayHaveJournal()
                                    && row.dedupKey() != null
                                    && !row.isDebounced())
                            .map(MessageRow::id)
                            .toList());
        }
    }

    /** The oldest signal of this name that was sent by this time. The entry that records it deletes it. */
    public static Optional<Signal> first(Session session, long workflow, String name, long until) {
        return session.sql("first-signal")
                .with("workflow", workflow)
                .with("name", name)
                .with("until", until)
                .first(row -> new Signal(row.getLong(1), new Encoded(row.getString(2), row.getBytes(3))));
    }
}
