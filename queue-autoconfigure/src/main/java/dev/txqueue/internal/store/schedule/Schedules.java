package dev.txqueue.internal.store.schedule;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.store.MessageRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The cluster's cron schedules, one to a queue. */
public final class Schedules {

    /**
     * A queue's schedule as it is stored.
     *
     * @param declaredAt when a running node last confirmed this expression and zone
     * @param messageId the last run, or zero
     */
    public record Schedule(String queue, String expression, String zone, long nextAt, long declaredAt, long messageId) {

        static Schedule read(ResultSet row) throws SQLException {
            return new Schedule(
                    row.getString("queue"),
                    row.getString("expression"),
                    row.getString("zone"),
                    row.getLong("next_at"),
                    row.getLong("declared_at"),
                    row.getLong("message_id"));
        }
    }

    /** Locks the queue's schedule, creating it from this one if there is none. Then it reads the clock anew. */
    public Schedule lock(Session session, Schedule initial) {
        Sql lock = session.sql("lock-schedule").with("queue", initial.queue());
        Schedule locked = lock.first(Schedule::read).orElseGet(() -> {
            with(session.sql("ensure-schedule"), initial).update();
            return lock.single(Schedule::read);
        });
        // The lock's last holder may have sent a tick that, by an earlier reading, is still to come.
        session.refreshNow();
        return locked;
    }

    public Optional<Schedule> lock(Session session, String queue) {
        return session.sql("lock-schedule").with("queue", queue).first(Schedule::read);
    }

    public List<Schedule> list(Session session) {
        return session.sql("schedules").list(Schedule::read);
    }

    public void save(Session session, Schedule schedule) {
        with(session.sql("save-schedule"), schedule).update();
    }

    /** Whether the last run is still waiting or running. */
    public boolean isBusy(Session session, Schedule schedule) {
        return MessageRows.peek(session, List.of(schedule.messageId())).values().stream()
                .anyMatch(row -> !row.isDead());
    }

    private static Sql with(Sql sql, Schedule schedule) {
        return sql.with("queue", schedule.queue())
                .with("expression", schedule.expression())
                .with("zone", schedule.zone())
                .with("next", schedule.nextAt())
                .with("declared", schedule.declaredAt())
                .with("message", schedule.messageId());
    }
}
