package dev.txqueue.internal.store.schedule;

import dev.txqueue.Priority;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.payload.Encoded;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The definitions of schedules. A definition's row is the lock on all that belongs to its schedule. */
public final class Schedules {

    private Schedules() {}

    /** Creates or replaces a schedule, at any isolation. A pause stays, and so does the next run if the timing does. */
    public static void declare(Session session, String name, Timing timing, NewMessage message) {
        declare(session, lockOrCreate(session, message.destination(), name), timing, message);
    }

    /** The same for one that the caller has locked. */
    public static void declare(Session session, Schedule stored, Timing timing, NewMessage message) {
        boolean changed = stored.removed() || !stored.timing().equals(timing);
        SendOptions options = message.options();
        Duration ttl = options.ttl();
        message.content()
                .bindTo(sql(session, "save-schedule", stored))
                .with("toTopic", message.toTopic())
                .with("kind", timing.kind().name())
                .with("expression", timing.expression())
                .with("zone", timing.zone())
                .with("from", timing.from())
                .with("until", timing.until())
                .with("changed", changed ? changeTime(session, stored) : stored.changedAt())
                .with("ttl", ttl == null ? null : Micros.of(ttl))
                .with("priority", options.priority().name())
                .with("orderingKey", options.orderingKey())
                .with("group", options.group())
                .with("atMostOnce", options.isAtMostOnce())
                .with("size", message.content().size())
                .later();
        if (changed) {
            ScheduleNotes.changed(session, stored.id());
        }
    }

    /** Returns whether there was such a schedule. It runs at any isolation. */
    public static boolean remove(Session session, String destination, String name) {
        // To look for a row that is not there would lock its gap in InnoDB, and two such callers could deadlock.
        Schedule stored = lockOrCreate(session, destination, name);
        sql(session, "remove-schedule", stored)
                .with("changed", changeTime(session, stored))
                .later();
        ScheduleNotes.changed(session, stored.id());
        return !stored.removed();
    }

    /** Pauses a locked schedule, or has it go on with the first tick that is still to come. */
    public static void setPaused(Session session, Schedule stored, boolean paused) {
        sql(session, "pause-schedule", stored)
                .with("paused", paused)
                .with("resumed", session.now())
                .later();
        ScheduleNotes.changed(session, stored.id());
    }

    /** Records who declares a locked schedule of a listener, and when that was last known. */
    public static void confirm(Session session, Schedule stored, String application, long time) {
        sql(session, "confirm-schedule", stored)
                .with("application", application)
                .with("declared", time)
                .later();
    }

    public static void setSwitchedOff(Session session, Schedule stored, boolean off) {
        sql(session, "switch-schedule", stored).with("off", off).later();
    }

    /** Locks a schedule's row, which is a removed one if there was none. */
    public static Schedule lockOrCreate(Session session, String destination, String name) {
        while (true) {
            sql(session, "ensure-schedule", destination, name).update();
            Optional<Schedule> locked = lock(session, destination, name);
            if (locked.isPresent()) {
                return locked.get();
            }
        }
    }

    /** Waits for the lock, and then reads the clock anew: the last holder may have sent a tick that seemed still to come. */
    public static Optional<Schedule> lock(Session session, String destination, String name) {
        Optional<Schedule> locked =
                sql(session, "lock-schedule", destination, name).first(Schedule::read);
        session.refreshNow();
        return locked;
    }

    /** Leaves out those that someone else has locked. */
    public static List<Schedule> tryLock(Session session, Collection<Long> ids) {
        return session.sql("try-lock-schedules").in("ids", ids).list(Schedule::read);
    }

    public static List<Long> existing(Session session, Collection<Long> ids) {
        return session.sql("existing-schedules").in("ids", ids).longs();
    }

    /** What each of these schedules sends. */
    public static Map<Long, NewMessage> messages(Session session, Collection<Long> ids) {
        return session
                .sql("schedule-messages")
                .in("ids", ids)
                .list(row -> Map.entry(row.getLong("id"), message(row)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Deletes all that is left of these. */
    public static void delete(Session session, Collection<Long> ids) {
        session.sql("delete-schedules").in("ids", ids).update();
        session.sql("delete-schedule-states").in("ids", ids).update();
    }

    /** One destination's schedules from a name on, by name. */
    public static List<Schedule> of(Session session, String destination, String name, int limit) {
        return sql(session, "schedules-of", destination, name)
                .with("limit", limit)
                .list(Schedule::read);
    }

    /** The schedules of the destinations after this one, by destination and name. */
    public static List<Schedule> after(Session session, String destination, int limit) {
        return sql(session, "schedules-after", destination, "")
                .with("limit", limit)
                .list(Schedule::read);
    }

    /** The schedules from this one on, by name and destination. */
    public static List<Schedule> byName(Session session, String destination, String name, int limit) {
        return sql(session, "schedules-by-name", destination, name)
                .with("limit", limit)
                .list(Schedule::read);
    }

    public static List<Schedule> ofListeners(Session session) {
        return sql(session, "schedules-named", "", ScheduleSummary.OF_LISTENER).list(Schedule::read);
    }

    /** It tells a state that it is out of date, so it must differ from the last. */
    private static long changeTime(Session session, Schedule stored) {
        return session.now() == stored.changedAt() ? session.now() + 1 : session.now();
    }

    private static NewMessage message(ResultSet row) throws SQLException {
        SendOptions options = SendOptions.NONE.priority(Priority.valueOf(row.getString("priority")));
        long ttl = row.getLong("ttl");
        String orderingKey = row.getString("ordering_key");
        String group = row.getString("group_key");
        options = ttl == 0 ? options : options.ttl(Micros.toDuration(ttl));
        options = orderingKey == null ? options : options.orderingKey(orderingKey);
        options = group == null ? options : options.group(group);
        return new NewMessage(
                row.getString("destination"),
                row.getBoolean("to_topic"),
                row.getBoolean("at_most_once") ? options.atMostOnce() : options,
                new Content(
                        row.getString("type"),
                        row.getString("source_type"),
                        row.getString("headers"),
                        new Encoded(row.getString("codec"), row.getBytes("payload"))));
    }

    private static Sql sql(Session session, String statement, Schedule schedule) {
        return sql(session, statement, schedule.destination(), schedule.name());
    }

    private static Sql sql(Session session, String statement, String destination, String name) {
        return session.sql(statement).with("destination", destination).with("name", name);
    }
}
