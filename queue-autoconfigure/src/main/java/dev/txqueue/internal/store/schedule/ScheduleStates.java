package dev.txqueue.internal.store.schedule;

import dev.txqueue.internal.jdbc.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** The states of schedules, which only TxQueue's own transactions write. */
public final class ScheduleStates {

    private ScheduleStates() {}

    /** The schedules that want a visit, the most overdue first. It locks nothing. */
    public static List<Long> due(Session session, int offset, int limit) {
        return session.sql("due-schedules")
                .with("now", session.now())
                .with("offset", offset)
                .with("limit", limit)
                .longs();
    }

    /** The first visit after this time, or {@link Timing#NEVER}. */
    public static long nextVisit(Session session, long after) {
        return session.sql("next-schedule-visit")
                .with("after", after)
                .first(row -> row.getLong(1))
                .orElse(Timing.NEVER);
    }

    /** Has an entry for each of the schedules. */
    public static Map<Long, ScheduleState> of(Session session, List<Schedule> schedules) {
        Map<Long, ScheduleState> states = new HashMap<>();
        schedules.forEach(schedule -> states.put(schedule.id(), ScheduleState.NEW));
        session.sql("schedule-states")
                .in("ids", states.keySet())
                .list(row -> Map.entry(row.getLong("id"), read(row)))
                .forEach(state -> states.put(state.getKey(), state.getValue()));
        return states;
    }

    public static void save(Session session, long id, ScheduleState state) {
        session.sql("save-schedule-state")
                .with("id", id)
                .with("countsFrom", state.countsFrom())
                .with("next", state.nextAt())
                .with("visit", state.visitAt())
                .with("awaitsEnd", state.awaitsEnd())
                .with("ranAt", state.ranAt())
                .with("runIds", StringUtils.collectionToCommaDelimitedString(state.runIds()))
                .later();
    }

    private static ScheduleState read(ResultSet row) throws SQLException {
        return new ScheduleState(
                row.getLong("counts_from"),
                row.getLong("next_at"),
                row.getLong("visit_at"),
                row.getBoolean("awaits_end"),
                row.getLong("ran_at"),
                Stream.of(StringUtils.commaDelimitedListToStringArray(row.getString("run_ids")))
                        .map(Long::valueOf)
                        .toList());
    }
}
