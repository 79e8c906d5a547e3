package dev.txqueue.internal.store.schedule;

import dev.txqueue.Limits;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.message.Ending;
import dev.txqueue.internal.message.Tick;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Notes that a schedule has changed or its run has ended. Adding one reads and locks nothing. */
public final class ScheduleNotes {

    /** The name under which {@link Wakeups} announces that a schedule wants a visit. */
    public static final String WAKEUP = Limits.RESERVED_PREFIX + "schedules";

    /** A note, and the schedule that it is about. */
    public record Note(long id, long scheduleId) {}

    private ScheduleNotes() {}

    /** Hears of messages' ends. A dead letter's run ended when it died, not when it is discarded. */
    public static void ended(Session session, List<Ending> endings) {
        for (Ending ending : endings) {
            Tick tick = Tick.of(ending.message());
            if (tick != null && tick.awaitedBy() != 0 && !ending.message().isDead()) {
                add(session, tick.awaitedBy(), true);
            }
        }
    }

    /** The oldest notes. It locks nothing. */
    public static List<Note> read(Session session, int offset, int limit) {
        return session.sql("schedule-notes")
                .with("offset", offset)
                .with("limit", limit)
                .list(row -> new Note(row.getLong(1), row.getLong(2)));
    }

    /** When a run last ended, for those of these schedules that have a note of it. */
    public static Map<Long, Long> lastEnds(Session session, Collection<Long> scheduleIds) {
        return session
                .sql("schedule-ends")
                .in("ids", scheduleIds)
                .list(row -> Map.entry(row.getLong(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public static void delete(Session session, List<Note> notes) {
        session.sql("delete-schedule-notes")
                .in("ids", notes.stream().map(Note::id).toList())
                .update();
    }

    /** Has a node visit the schedule once this has committed. */
    public static void changed(Session session, long scheduleId) {
        add(session, scheduleId, false);
    }

    private static void add(Session session, long scheduleId, boolean runEnded) {
        session.sql("note-schedule")
                .with("id", scheduleId)
                .with("runEnded", runEnded)
                .later();
        session.wake(WAKEUP, 0);
    }
}
