package dev.txqueue.internal.admin;

import dev.txqueue.Limits;
import dev.txqueue.NodeSummary;
import dev.txqueue.QueueSettings;
import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.Subscription;
import dev.txqueue.Throughput;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.observation.Depths;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.NodeSettings;
import dev.txqueue.internal.store.admin.Rates;
import dev.txqueue.internal.store.lease.Throttle;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.util.Assert;

/** The cluster: its queues, nodes and subscriptions. */
public final class Overview {

    private final Sessions sessions;
    private final DepthSampler sampler;
    private final Inspection inspection;
    private final Throttle throttle;
    private final Subscriptions subscriptions;
    private final Heartbeats heartbeats;

    public Overview(
            Sessions sessions,
            DepthSampler sampler,
            Inspection inspection,
            Throttle throttle,
            Subscriptions subscriptions,
            Heartbeats heartbeats) {
        this.sessions = sessions;
        this.sampler = sampler;
        this.inspection = inspection;
        this.throttle = throttle;
        this.subscriptions = subscriptions;
        this.heartbeats = heartbeats;
    }

    List<QueueSummary> queues() {
        Depths depths = sampler.recent();
        return sessions.within(Sessions.DEADLINE).call(session -> {
            Map<String, Long> listeners = listeners(session);
            Map<String, Long> pauses = throttle.pauses(session);
            Rates rates = Rates.read(session);
            Set<String> names = new TreeSet<>(depths.stats().keySet());
            names.addAll(listeners.keySet());
            names.addAll(pauses.keySet());
            subscriptions.list(session).forEach(subscription -> names.add(subscription.queue()));
            return names.stream()
                    .map(name -> {
                        Long until = pauses.get(name);
                        return new QueueSummary(
                                name,
                                depths.of(name),
                                until != null,
                                until == null || until == Long.MAX_VALUE ? null : Micros.toInstant(until),
                                listeners.getOrDefault(name, 0L).intValue(),
                                depths.takenAt(),
                                rates.of(name));
                    })
                    .toList();
        });
    }

    List<QueueSettings> settings(String queue) {
        Checks.queue(queue);
        return sessions.call(session -> NodeSettings.read(session, heartbeats.liveNodes(session), queue));
    }

    QueueStats stats(String queue) {
        Checks.queue(queue);
        return sessions.transact(session -> inspection.stats(session, queue, Integer.MAX_VALUE));
    }

    List<NodeSummary> nodes() {
        return sessions.call(heartbeats::liveNodes);
    }

    List<Throughput> throughput(String queue, Duration window) {
        Assert.isTrue(
                Limits.positiveDuration("window", window).compareTo(Throughput.KEPT) <= 0,
                () -> "window must be at most an hour, but is " + window);
        return sessions.transact(session -> heartbeats.throughput(session, queue, window));
    }

    List<Subscription> subscriptions() {
        return sessions.call(subscriptions::list);
    }

    boolean unsubscribe(String topic, String queue) {
        Subscriptions.Declared subscription = new Subscriptions.Declared(Checks.queue(topic), Checks.queue(queue));
        return sessions.transact(session -> subscriptions.remove(session, subscription));
    }

    /** An operator expects the next {@link #queues} to show what they have just done. */
    <T> T changingDepths(Supplier<T> work) {
        try {
            return work.get();
        } finally {
            sampler.outdate();
        }
    }

    private Map<String, Long> listeners(Session session) {
        return heartbeats.liveNodes(session).stream()
                .map(NodeSummary::queues)
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }
}
