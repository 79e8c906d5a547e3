package dev.txqueue.internal.store.workflow;

import dev.txqueue.WorkflowDetails;
import dev.txqueue.WorkflowRecord;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.payload.Encoded;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@code workflow_record}. Of the entries with one name and occurrence, the last is the record.
 *
 * @param ordinal its place among the workflow's entries, from 0
 * @param token the lease under which it was written
 * @param dueAt when a wait ends by itself, or zero
 * @param forgotten whether a redrive has set this failure aside
 * @param leftOut the size of a result that is stored but not held here, or zero
 */
public record RecordEntry(
        int ordinal,
        long token,
        Head head,
        WorkflowRecord.State state,
        long recordedAt,
        long dueAt,
        CallRange calls,
        @Nullable Encoded result,
        @Nullable String error,
        boolean forgotten,
        int leftOut) {

    /**
     * What the method asked for, and when.
     *
     * @param occurrence which use of the name, from 1
     * @param type the type name of the result, or null if it has none
     */
    public record Head(
            String name,
            int occurrence,
            WorkflowRecord.Kind kind,
            @Nullable String type,
            long beganAt) {}

    /** The calls of one record: those of its workflow with ids from the first to the last, which rise as they are sent. */
    public record CallRange(long first, long last, int count) {
        public static final CallRange NONE = new CallRange(0, 0, 0);
    }

    /** A workflow's entries from the one ordinal to the other, without the results that are larger than this. */
    public static List<RecordEntry> read(Session session, long workflow, int first, int last, int resultBytes) {
        return session.sql("read-records")
                .with("workflow", workflow)
                .with("first", first)
                .with("last", last)
                .with("bytes", resultBytes)
                .list(RecordEntry::read);
    }

    /** Reads the statements' {@code record-columns}. */
    public static RecordEntry read(ResultSet row) throws SQLException {
        String codec = row.getString(14);
        int leftOut = row.getInt(18);
        return new RecordEntry(
                row.getInt(1),
                row.getLong(2),
                new Head(
                        row.getString(3),
                        row.getInt(4),
                        WorkflowRecord.Kind.valueOf(row.getString(5)),
                        row.getString(6),
                        row.getLong(7)),
                WorkflowRecord.State.valueOf(row.getString(8)),
                row.getLong(9),
                row.getLong(10),
                new CallRange(row.getLong(11), row.getLong(12), row.getInt(13)),
                codec == null || leftOut > 0 ? null : new Encoded(codec, row.getBytes(15)),
                row.getString(16),
                row.getBoolean(17),
                leftOut);
    }

    /** The same entry, with its result left out if that is larger than this. */
    public RecordEntry withResultUpTo(int bytes) {
        return result == null || result.bytes().length <= bytes
                ? this
                : new RecordEntry(
                        ordinal,
                        token,
                        head,
                        state,
                        recordedAt,
                        dueAt,
                        calls,
                        null,
                        error,
                        forgotten,
                        result.bytes().length);
    }

    /** The entry as users see it. */
    public WorkflowRecord toRecord() {
        return new WorkflowRecord(
                head.name(),
                head.occurrence(),
                head.kind(),
                state,
                Micros.toInstant(head.beganAt()),
                isWaiting() ? null : Micros.toInstant(recordedAt),
                dueAt == 0 || dueAt == DeliveryOutcome.Suspend.NEVER ? null : Micros.toInstant(dueAt),
                head.type(),
                shown(result),
                error,
                calls.count());
    }

    /** The start of a result, as text. */
    public static @Nullable String shown(@Nullable Encoded result) {
        if (result == null || result.bytes().length <= WorkflowDetails.RESULT_BYTES) {
            return result == null ? null : result.text();
        }
        return new String(result.bytes(), 0, WorkflowDetails.RESULT_BYTES, StandardCharsets.UTF_8) + "…";
    }

    public boolean isWaiting() {
        return state == WorkflowRecord.State.WAITING;
    }

    /** Roughly the bytes that it takes in memory. */
    public long size() {
        return 400L + (result == null ? 0 : result.bytes().length) + (error == null ? 0 : error.length());
    }
}
