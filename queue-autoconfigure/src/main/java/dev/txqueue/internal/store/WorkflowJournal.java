package dev.txqueue.internal.store;

import dev.txqueue.WorkflowRecord;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageRow;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What a message's own changes need of the part of its journal that it has as a workflow. */
public final class WorkflowJournal {

    /**
     * The last entry among a workflow's records.
     *
     * @param isAnswered whether it waits for a signal that has come, or for calls that have all ended
     */
    public record LastEntry(long workflow, int ordinal, WorkflowRecord.State state, long dueAt, boolean isAnswered) {

        /** Whether the message waits for this, and not for a retry or its turn. */
        public boolean suspends(MessageRow row) {
            return state == WorkflowRecord.State.WAITING && row.isWaiting() && row.dueAt() == dueAt;
        }
    }

    private WorkflowJournal() {}

    /** For those of the messages that are workflows and have begun, by id. */
    public static Map<Long, LastEntry> lastEntries(Session session, Collection<? extends MessageRow> rows) {
        return session
                .sql("last-entries")
                .in(
                        "ids",
                        MessageRows.ids(
                                rows.stream().filter(MessageRow::mayHaveJournal).toList()))
                .list(row -> new LastEntry(
                        row.getLong(1),
                        row.getInt(2),
                        WorkflowRecord.State.valueOf(row.getString(3)),
                        row.getLong(4),
                        row.getBoolean(5)))
                .stream()
                .collect(Collectors.toMap(LastEntry::workflow, entry -> entry));
    }

    static boolean isSuspended(Session session, MessageRow row) {
        return lastEntries(session, List.of(row)).values().stream().anyMatch(entry -> entry.suspends(row));
    }

    /** Sets aside each failure after which nothing was recorded, so that its step or call is tried again. */
    static void forgetLastFailures(Session session, List<MessageRow> letters) {
        lastEntries(session, letters).values().stream()
                .filter(entry -> entry.state() == WorkflowRecord.State.FAILED)
                .forEach(entry -> session.sql("forget-failure")
                        .with("workflow", entry.workflow())
                        .with("ordinal", entry.ordinal())
                        .later());
    }

    /** The ids among these that have records. */
    public static Set<Long> withRecords(Session session, List<Long> ids) {
        return Set.copyOf(rowsOf(session, ids).messagesWith("records"));
    }

    /**
     * Deletes a page of signals and of ended calls, and the records of those that have no more. An open call's row goes when
     * its message ends. Returns the ids that need this again.
     */
    public static Set<Long> erase(Session session, List<Long> ids) {
        ErasurePage page = rowsOf(session, ids);
        Set<Long> unfinished = new HashSet<>(page.erase("calls"));
        unfinished.addAll(page.erase("signals"));
        session.sql("erase-records")
                .in(
                        "ids",
                        page.messagesWith("records").stream()
                                .filter(id -> !unfinished.contains(id))
                                .toList())
                .update();
        return unfinished;
    }

    /** Has a poller look at this time whether the workflow's wait is over, or whether it has left anything behind. */
    public static void nudge(Session session, String queue, long workflow, long dueAt) {
        session.sql("nudge-workflow")
                .with("due", dueAt)
                .with("queue", queue)
                .with("workflow", workflow)
                .later();
        session.wake(queue, dueAt);
    }

    /** Most messages are no workflows, and cost only this read. */
    private static ErasurePage rowsOf(Session session, List<Long> ids) {
        return new ErasurePage(session, "workflows-with-rows", ids);
    }
}
