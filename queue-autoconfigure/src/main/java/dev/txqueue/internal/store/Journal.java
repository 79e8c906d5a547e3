package dev.txqueue.internal.store;

import dev.txqueue.Attempt;
import dev.txqueue.MessageDetails;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.Priorities;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A message's attempts, log and progress, and its place in history. None of it is written to the message's row. */
public final class Journal {

    private static final int ENTRIES_SHOWN = 1000;

    /** The latest attempts, oldest first. */
    public List<Attempt> attempts(Session session, long id) {
        return latest(
                session.sql("read-attempts").with("id", id),
                row -> new Attempt(
                        Micros.toInstant(row.getLong("started_at")),
                        Micros.toInstant(row.getLong("ended_at")),
                        row.getString("node"),
                        row.getString("error"),
                        row.getString("step")));
    }

    /** The latest lines, oldest first. */
    public List<MessageDetails.LogLine> lines(Session session, long id) {
        return latest(
                session.sql("read-log").with("id", id),
                row -> new MessageDetails.LogLine(Micros.toInstant(row.getLong(1)), row.getString(2)));
    }

    public Optional<MessageDetails.Progress> lastProgress(Session session, long id) {
        return session.sql("read-progress")
                .with("id", id)
                .first(row -> new MessageDetails.Progress(row.getLong(1), row.getLong(2)));
    }

    public void addAttempt(Session session, long id, long startedAt, String node, Failure failure) {
        session.sql("insert-attempt")
                .with("id", id)
                .with("started", startedAt == 0 ? session.now() : Math.min(startedAt, session.now()))
                .with("ended", session.now())
                .with("node", node)
                .with("error", failure.detail())
                .with("step", failure.step())
                .later();
    }

    /** Keeps an acknowledged message in history, with its last delivery and what that returned. */
    public void retain(Session session, Settlement settlement, DeliveryOutcome.Ack ack, String node) {
        StoredMessage message = settlement.message();
        Encoded result = ack.result();
        message.content()
                .bindTo(session.sql("insert-history"))
                .with("id", message.id())
                .with("enqueued", message.enqueuedAt())
                .with("due", message.dueAt())
                .with(
                        "started",
                        settlement.startedAt() == 0 ? session.now() : Math.min(settlement.startedAt(), session.now()))
                .with("ended", session.now())
                .with("keepUntil", session.now() + ack.retention())
                .with("attempts", message.attempts())
                .with("priority", Priorities.stored(message.priority()))
                .with("atMostOnce", message.atMostOnce())
                .with("queue", message.queue())
                .with("node", node)
                .with("orderingKey", message.orderingKey())
                .with("group", message.group())
                .with("dedupKey", message.dedupKey())
                .with("debounceBy", message.isDebounced() ? message.debounceBy() : null)
                .with("resultCodec", result == null ? null : result.codec())
                .with("result", result == null ? null : result.bytes())
                .later();
    }

    /**
     * Leaves to upkeep what is over a page. The application's transaction may not see a journal, and would lock gaps, so
     * it leaves everything. Returns whether it left anything.
     */
    public boolean erase(Session session, List<Long> ids) {
        Collection<Long> left = session.isCallers() ? ids : eraseSome(session, ids);
        left.forEach(id -> session.sql("erase-journal-later").with("id", id).later());
        return !left.isEmpty();
    }

    /** Of these messages, those whose journals have been left to upkeep or that are in history, as the caller can see it. */
    public static List<Long> ended(Session session, Collection<Long> ids) {
        return session.sql("ids-in-history").in("ids", ids).longs();
    }

    private static Set<Long> eraseSome(Session session, List<Long> ids) {
        Stream.of("erase-attempts", "erase-progress")
                .forEach(statement -> session.sql(statement).in("ids", ids).update());
        Set<Long> left = new TreeSet<>(new ErasurePage(session, "messages-with-lines", ids).erase("log"));
        left.addAll(WorkflowJournal.erase(session, ids));
        // Someone who deleted the same history first has left it to upkeep already.
        ended(session, left).forEach(left::remove);
        return left;
    }

    /** Returns how many there were. */
    public int deleteHistory(Session session, List<Long> ids) {
        int deleted = session.sql("delete-history").in("ids", ids).update();
        erase(session, ids);
        return deleted;
    }

    private static <T> List<T> latest(Sql newestFirst, Sql.Row<T> row) {
        List<T> entries = newestFirst.with("limit", ENTRIES_SHOWN).list(row);
        Collections.reverse(entries);
        return List.copyOf(entries);
    }
}
