package dev.txqueue.internal.admin;

import dev.txqueue.NodeSummary;
import dev.txqueue.QueueSummary;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.observation.Depths;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.internal.store.schedule.Schedules.Schedule;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The cluster at a glance. */
final class Overview {

    private final Store store;
    private final DepthSampler sampler;

    Overview(Store store, DepthSampler sampler) {
        this.store = store;
        this.sampler = sampler;
    }

    List<QueueSummary> queues() {
        Depths depths = sampler.recent();
        return store.side().call(session -> {
            Map<String, Long> listeners = listeners(session);
            Map<String, Long> pauses = store.throttle().pauses(session);
            Set<String> names = new TreeSet<>(depths.stats().keySet());
            names.addAll(listeners.keySet());
            names.addAll(pauses.keySet());
            store.subscriptions().list(session).forEach(subscription -> names.add(subscription.queue()));
            return names.stream()
                    .map(name -> {
                        Long until = pauses.get(name);
                        return new QueueSummary(
                                name,
                                depths.of(name),
                                until != null,
                                until == null || until == Long.MAX_VALUE ? null : Micros.toInstant(until),
                                listeners.getOrDefault(name, 0L).intValue(),
                                depths.takenAt());
                    })
                    .toList();
        });
    }

    List<ScheduleSummary> schedules() {
        return store.side().call(session -> {
            Set<String> served = listeners(session).keySet();
            return store.schedules().list(session).stream()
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

    /** A node that stops withdraws the schedule, and the others confirm it only by its next run at the latest. */
    private static boolean isDeclared(Schedule schedule, long now) {
        long confirmedBy = schedule.declaredAt() == 0 ? schedule.nextAt() : schedule.declaredAt();
        return now - confirmedBy < Ticker.LAPSES_AFTER;
    }

    private Map<String, Long> listeners(Session session) {
        return store.heartbeats().liveNodes(session).stream()
                .map(NodeSummary::queues)
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }
}
