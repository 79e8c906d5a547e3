package dev.txqueue.internal.store.schedule;

import dev.txqueue.Recurrence;
import dev.txqueue.ScheduleSummary;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A schedule's definition, without the message that it sends.
 *
 * @param changedAt when it got this timing, or was removed
 * @param resumedAt the ticks before this time fell while it was paused or off
 * @param removed its row stays a while, so that a successor of the same name does not overlap its last run
 * @param size the bytes of its payload and headers
 * @param declaredBy the application whose listener declares it
 * @param declaredAt when a running node last confirmed that, or earlier if one has since stopped
 * @param switchedOff whether a version without it has run since then
 */
public record Schedule(
        long id,
        String destination,
        String name,
        boolean toTopic,
        Timing timing,
        long changedAt,
        long resumedAt,
        boolean paused,
        boolean removed,
        long size,
        @Nullable String declaredBy,
        long declaredAt,
        boolean switchedOff) {

    /** Reads the statements' {@code schedule-columns}. */
    static Schedule read(ResultSet row) throws SQLException {
        return new Schedule(
                row.getLong("id"),
                row.getString("destination"),
                row.getString("name"),
                row.getBoolean("to_topic"),
                new Timing(
                        Recurrence.Kind.valueOf(row.getString("kind")),
                        row.getString("expression"),
                        row.getString("zone"),
                        row.getObject("from_at", Long.class),
                        row.getObject("until_at", Long.class)),
                row.getLong("changed_at"),
                row.getLong("resumed_at"),
                row.getBoolean("paused"),
                row.getBoolean("removed"),
                row.getLong("size"),
                row.getString("declared_by"),
                row.getLong("declared_at"),
                row.getBoolean("switched_off"));
    }

    public boolean isListeners() {
        return name.equals(ScheduleSummary.OF_LISTENER);
    }

    /** Its next tick, even if the state is from before a change or a pause. */
    public long nextAt(ScheduleState state) {
        long next = state.countsFrom() == changedAt ? state.nextAt() : timing.first(changedAt);
        if (next >= resumedAt) {
            return next;
        }
        return timing.isFixedDelay() ? timing.first(resumedAt) : timing.next(next, resumedAt);
    }
}
