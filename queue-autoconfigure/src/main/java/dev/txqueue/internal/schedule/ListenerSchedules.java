package dev.txqueue.internal.schedule;

import dev.txqueue.ScheduleSummary;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.message.Tick;
import dev.txqueue.internal.store.schedule.Schedule;
import dev.txqueue.internal.store.schedule.ScheduleNotes;
import dev.txqueue.internal.store.schedule.Schedules;
import dev.txqueue.internal.store.schedule.Timing;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What this node's listeners say about their queues' schedules. Such a schedule ticks only on a node that declares its
 * stored timing, and the node that started last says which timing that is.
 *
 * @param application the same for all nodes that run the same listeners, and for their later versions
 * @param declared by queue, for the queues that are enabled on this node
 * @param disabled the queues whose listeners declare a schedule, but are not enabled on this node
 * @param served all the queues that this node has a listener for
 */
public record ListenerSchedules(
        String application, Map<String, Timing> declared, Set<String> disabled, Set<String> served) {

    static final Duration CONFIRM_EVERY = Duration.ofMinutes(1);

    /** A timing that no node has confirmed for this long gives way to that of a running node. */
    public static final long LAPSES_AFTER = 3 * Micros.of(CONFIRM_EVERY);

    /** How long the timing of a node that has stopped waits for another to confirm it. */
    private static final long GRACE = Micros.of(CONFIRM_EVERY.plusSeconds(15));

    /** Whether this node may send the schedule's ticks. */
    public boolean mayTick(Schedule schedule) {
        return !schedule.isListeners() || schedule.timing().equals(declared.get(schedule.destination()));
    }

    /** Whether this node is of a version that has switched the schedule off or removed it. Another application's is not. */
    boolean hasDropped(Schedule schedule) {
        String queue = schedule.destination();
        return schedule.isListeners()
                && !declared.containsKey(queue)
                && !disabled.contains(queue)
                && (served.contains(queue) || application.equals(schedule.declaredBy()));
    }

    /** Marks what this version has dropped, so that the ticks that fall from now on are not taken for an outage's. */
    void switchOffDropped(Sessions sessions) {
        sessions.call(Schedules::ofListeners).stream()
                .filter(schedule -> hasDropped(schedule) && !schedule.switchedOff())
                .forEach(schedule -> sessions.change(session -> Schedules.setSwitchedOff(session, schedule, true)));
    }

    /**
     * Stores or confirms a queue's schedule. Returns false if a rival timing holds.
     *
     * @param starting only then does it displace a live rival, or bring back what an operator has removed
     */
    public boolean declare(Session session, String queue, Timing timing, boolean starting) {
        Schedule stored = Schedules.lockOrCreate(session, queue, ScheduleSummary.OF_LISTENER);
        boolean insists = starting || stored.declaredBy() == null;
        boolean differs = !stored.timing().equals(timing);
        if (!insists && differs && session.now() - stored.declaredAt() < LAPSES_AFTER) {
            return false;
        }
        if (stored.removed() ? insists : differs) {
            Schedules.declare(session, stored, timing, NewMessage.toQueue(queue, SendOptions.NONE, Tick.content(0)));
        }
        if (stored.switchedOff()) {
            Schedules.setSwitchedOff(session, stored, false);
            if (starting) {
                // As after a pause, it goes on with the first tick that is still to come.
                Schedules.setPaused(session, stored, stored.paused());
            }
        }
        if (starting || stored.switchedOff()) {
            ScheduleNotes.changed(session, stored.id());
        }
        Schedules.confirm(session, stored, application, session.now());
        return true;
    }

    /**
     * Has the timing lapse sooner, but not before the other nodes that declare it have had their turn to confirm it. A
     * rival that took over meanwhile would add a tick, and so would the change back.
     */
    void withdraw(Session session, String queue) {
        Schedules.lock(session, queue, ScheduleSummary.OF_LISTENER)
                .filter(this::mayTick)
                .ifPresent(stored -> Schedules.confirm(
                        session,
                        stored,
                        application,
                        Math.min(stored.declaredAt(), session.now() + GRACE - LAPSES_AFTER)));
    }
}
