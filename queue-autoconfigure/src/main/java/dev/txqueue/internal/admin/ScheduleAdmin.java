package dev.txqueue.internal.admin;

import dev.txqueue.ScheduleSummary;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.schedule.Schedules;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Lists and operates schedules. */
public final class ScheduleAdmin {

    private final Sessions sessions;
    private final Schedules schedules;
    private final Heartbeats heartbeats;
    private final BiFunction<Session, String, Optional<SendResult>> tickNow;

    public ScheduleAdmin(
            Sessions sessions,
            Schedules schedules,
            Heartbeats heartbeats,
            BiFunction<Session, String, Optional<SendResult>> tickNow) {
        this.sessions = sessions;
        this.schedules = schedules;
        this.heartbeats = heartbeats;
        this.tickNow = tickNow;
    }

    List<ScheduleSummary> list() {
        return sessions.call(session -> {
            Set<String> served = heartbeats.liveNodes(session).stream()
                    .flatMap(node -> node.queues().stream())
                    .collect(Collectors.toSet());
            return schedules.list(session).stream()
                    .map(schedule -> new ScheduleSummary(
                            schedule.queue(),
                            schedule.expression(),
                            schedule.zone(),
                            Micros.toInstant(schedule.nextAt()),
                            served.contains(schedule.queue()) && isDeclared(schedule, session.now()),
                            schedule.messageId() == 0 ? null : schedule.messageId()))
                    .toList();
        });
    }

    Optional<SendResult> run(String queue) {
        Checks.queue(queue);
        return sessions.transact(session -> tickNow.apply(session, queue));
    }

    /** A node that stops withdraws the schedule, and the others confirm it only by its next run at the latest. */
    private static boolean isDeclared(Schedules.Schedule schedule, long now) {
        long confirmedBy = schedule.declaredAt() == 0 ? schedule.nextAt() : schedule.declaredAt();
        return now - confirmedBy < Ticker.LAPSES_AFTER;
    }
}
