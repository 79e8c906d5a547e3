package dev.txqueue.test;

import static java.util.Objects.requireNonNull;

import dev.txqueue.QueueAdmin;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.schedule.ListenerSchedules;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.internal.store.schedule.Schedule;
import dev.txqueue.internal.store.schedule.ScheduleStates;
import java.util.List;
import java.util.function.Predicate;

/** Sends the ticks of one test's schedules, on the calling thread. */
final class InlineScheduler {

    private final Ticker ticker;
    private final ListenerSchedules listeners;
    private final long begunAt;

    /** It stores the listeners' schedules, where {@link QueueAdmin} looks for them, and sends no tick. */
    InlineScheduler(Session session, Ticker ticker, ListenerSchedules listeners, Tables tables) {
        this.ticker = ticker;
        this.listeners = listeners;
        tables.restartSchedules(session);
        listeners.declared().forEach((queue, timing) -> listeners.declare(session, queue, timing, true));
        this.begunAt = session.now();
    }

    /** One tick for each schedule that is due. */
    void tickAll(Session session) {
        tick(session, listeners::mayTick);
    }

    /** Only the ticks that the test's own schedules have at once. Any other would depend on how long the test takes. */
    void tickNew(Session session) {
        tick(
                session,
                schedule -> !schedule.isListeners()
                        && schedule.changedAt() > begunAt
                        && schedule.nextAt(requireNonNull(ScheduleStates.of(session, List.of(schedule))
                                        .get(schedule.id())))
                                == schedule.changedAt());
    }

    private void tick(Session session, Predicate<Schedule> mayTick) {
        for (Ticker.Pass pass = Ticker.Pass.START; pass.hasMore(); ) {
            pass = ticker.visit(session, pass, listeners, mayTick);
            session.flush();
        }
    }
}
