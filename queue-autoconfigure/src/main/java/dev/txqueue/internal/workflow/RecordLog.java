package dev.txqueue.internal.workflow;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Workflow;
import dev.txqueue.WorkflowRecord;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.store.workflow.RecordEntry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One workflow's entries in memory. One delivery at a time has it. */
public final class RecordLog {

    private record Key(String name, int occurrence) {}

    /** In the order in which they began. */
    private final Map<Key, RecordEntry> records = new LinkedHashMap<>();

    private @Nullable RecordEntry last;
    private int waits;
    private long bytes;

    /** Reads all of a workflow's entries. */
    public static RecordLog read(Session session, long workflow) {
        return of(RecordEntry.read(session, workflow, 0));
    }

    public static RecordLog of(List<RecordEntry> entries) {
        RecordLog log = new RecordLog();
        entries.forEach(log::add);
        return log;
    }

    /**
     * Reads what has been added since, and returns false if the database has another past, as after a failover. A holder
     * writes an entry only behind those that it has seen, so the same last entry vouches for all before it.
     */
    boolean catchUp(Session session, long workflow) {
        RecordEntry known = requireNonNull(last);
        List<RecordEntry> tail = RecordEntry.read(session, workflow, known.ordinal());
        if (tail.isEmpty() || tail.get(0).token() != known.token()) {
            return false;
        }
        tail.forEach(this::add);
        return true;
    }

    /** The last entry of each record, unless that is a forgotten failure. */
    public List<RecordEntry> records() {
        return records.values().stream().filter(entry -> !entry.forgotten()).toList();
    }

    public @Nullable RecordEntry last() {
        return last;
    }

    /** It may be a forgotten failure. */
    @Nullable
    RecordEntry find(String name, int occurrence) {
        return records.get(new Key(name, occurrence));
    }

    void add(RecordEntry entry) {
        RecordEntry replaced =
                records.put(new Key(entry.head().name(), entry.head().occurrence()), entry);
        count(entry, 1);
        if (replaced != null) {
            count(replaced, -1);
        }
        last = entry;
    }

    int nextOrdinal() {
        return last == null ? 0 : last.ordinal() + 1;
    }

    /** Sleeps and signals count apart from steps and calls, so a loop of the most steps can still wait. */
    boolean hasRoomFor(WorkflowRecord.Kind kind) {
        return (isWait(kind) ? waits : records.size() - waits) < Workflow.MAX_RECORDS;
    }

    long bytes() {
        return bytes;
    }

    private void count(RecordEntry entry, int times) {
        waits += isWait(entry.head().kind()) ? times : 0;
        bytes += times * entry.size();
    }

    private static boolean isWait(WorkflowRecord.Kind kind) {
        return kind == WorkflowRecord.Kind.SLEEP || kind == WorkflowRecord.Kind.SIGNAL;
    }
}
