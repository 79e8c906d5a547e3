package dev.txqueue.internal.workflow;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Workflow;
import dev.txqueue.WorkflowRecord;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.store.workflow.RecordEntry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One workflow's entries in memory. One delivery at a time has it. It holds large results only while it has room. */
public final class RecordLog {

    private static final int SMALL_RESULT_BYTES = 1 << 10;
    private static final long ROOM_BYTES = 16 << 20;

    private record Key(String name, int occurrence) {}

    /** In the order in which they began. */
    private final Map<Key, RecordEntry> records = new LinkedHashMap<>();

    private @Nullable RecordEntry last;
    private int waits;
    private long bytes;

    /** Reads all of a workflow's entries, with all their results. */
    public static RecordLog read(Session session, long workflow) {
        return of(RecordEntry.read(session, workflow, 0, Integer.MAX_VALUE, Integer.MAX_VALUE));
    }

    /** The same for a run, which reads large results when it gets to them. */
    static RecordLog readForRun(Session session, long workflow) {
        return of(RecordEntry.read(session, workflow, 0, Integer.MAX_VALUE, SMALL_RESULT_BYTES));
    }

    public static RecordLog of(List<RecordEntry> entries) {
        RecordLog log = new RecordLog();
        entries.forEach(log::append);
        return log;
    }

    /**
     * Reads what has been added since, and returns false if the database has another past, as after a failover. A holder
     * writes an entry only behind those that it has seen, so the same last entry vouches for all before it.
     */
    boolean catchUp(Session session, long workflow) {
        RecordEntry known = requireNonNull(last);
        List<RecordEntry> tail =
                RecordEntry.read(session, workflow, known.ordinal(), Integer.MAX_VALUE, SMALL_RESULT_BYTES);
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

    /** Reads the result that this entry lacks, and a page of those that follow it. Returns their entries, by ordinal. */
    Map<Integer, RecordEntry> readResults(Session session, long workflow, RecordEntry first) {
        List<RecordEntry> lacking = records.values().stream()
                .filter(entry -> entry.leftOut() > 0 && entry.ordinal() >= first.ordinal())
                .sorted(Comparator.comparingInt(RecordEntry::ordinal))
                .toList();
        int count = Pages.lengths(lacking.stream().map(RecordEntry::leftOut).toList())
                .get(0);
        Map<Integer, RecordEntry> page = new HashMap<>();
        RecordEntry.read(
                        session,
                        workflow,
                        first.ordinal(),
                        lacking.get(count - 1).ordinal(),
                        Integer.MAX_VALUE)
                .forEach(entry -> page.put(entry.ordinal(), entry));
        lacking.subList(0, count).stream()
                .flatMap(entry -> Stream.ofNullable(page.get(entry.ordinal())))
                .forEach(entry -> put(fitted(entry)));
        return page;
    }

    void add(RecordEntry entry) {
        append(fitted(entry));
    }

    private RecordEntry fitted(RecordEntry entry) {
        return bytes + entry.size() <= ROOM_BYTES ? entry : entry.withResultUpTo(SMALL_RESULT_BYTES);
    }

    private void append(RecordEntry entry) {
        put(entry);
        last = entry;
    }

    private void put(RecordEntry entry) {
        RecordEntry replaced =
                records.put(new Key(entry.head().name(), entry.head().occurrence()), entry);
        count(entry, 1);
        if (replaced != null) {
            count(replaced, -1);
        }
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
