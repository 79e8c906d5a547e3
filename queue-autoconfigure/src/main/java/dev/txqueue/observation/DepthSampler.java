package dev.txqueue.observation;

import dev.txqueue.QueueStats;
import dev.txqueue.loop.Loop;
import dev.txqueue.store.Store;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Samples each queue's depth in the background, so that a scrape never waits for the database. */
public final class DepthSampler implements SmartLifecycle {

    /** Counting stops here in each state, so that a sample costs the same however long the backlog. */
    public static final long CAP = 100_000;

    private static final QueueStats EMPTY = new QueueStats(0, 0, 0, 0, 0, Duration.ZERO, Duration.ZERO);
    private static final int MOST_QUEUES = 1000;
    /** Sampling takes at most one part in this many of the time. */
    private static final int TIME_SHARE = 100;

    private static final Map<String, ToLongFunction<QueueStats>> STATES = Map.of(
            "ready", QueueStats::ready,
            "scheduled", QueueStats::scheduled,
            "blocked", QueueStats::blocked,
            "running", QueueStats::running,
            "dead", QueueStats::dead);

    private final Store store;
    private final QueueMeters meters;
    private final Duration interval;
    private final Set<String> gauged = new HashSet<>();
    private volatile @Nullable Map<String, QueueStats> sample;
    private volatile @Nullable Loop loop;

    public DepthSampler(Store store, QueueMeters meters, Duration interval) {
        this.store = store;
        this.meters = meters;
        this.interval = interval;
    }

    /** The latest sample of the queues that have messages, or empty while the database cannot be read. */
    public Optional<Map<String, QueueStats>> latest() {
        return Optional.ofNullable(sample);
    }

    @Override
    public void start() {
        Loop next = new Loop("sampler", this::sample);
        loop = next;
        next.start();
    }

    @Override
    public void stop() {
        Loop current = loop;
        if (current != null) {
            current.stop();
            loop = null;
        }
    }

    @Override
    public boolean isRunning() {
        return loop != null;
    }

    private synchronized long sample() {
        List.copyOf(meters.queues()).forEach(this::addGauges);
        Map<String, QueueStats> next = null;
        try {
            long[] took = new long[1];
            next = store.side().transact(session -> {
                long start = System.nanoTime();
                Map<String, QueueStats> stats = store.inspection().queuesWithMessages(session).stream()
                        .limit(MOST_QUEUES)
                        .collect(Collectors.toMap(
                                queue -> queue, queue -> store.inspection().stats(session, queue, CAP)));
                took[0] = System.nanoTime() - start;
                return stats;
            });
            next.keySet().forEach(this::addGauges);
            return Math.max(interval.toNanos(), Math.min(took[0] * TIME_SHARE, interval.toNanos() * 6));
        } finally {
            sample = next;
        }
    }

    private void addGauges(String queue) {
        if (gauged.size() >= MOST_QUEUES || !gauged.add(queue)) {
            return;
        }
        STATES.forEach((state, count) -> Gauge.builder("txqueue.depth", () -> read(queue, count))
                .description("Messages in the whole cluster, counted up to " + CAP)
                .tags("queue", queue, "state", state)
                .register(meters.registry()));
        addAge(queue, "ready", stats -> stats.oldestReadyAge().toMillis());
        addAge(queue, "running", stats -> stats.oldestRunningAge().toMillis());
    }

    private void addAge(String queue, String state, ToLongFunction<QueueStats> millis) {
        TimeGauge.builder("txqueue.oldest.age", () -> read(queue, millis), TimeUnit.MILLISECONDS)
                .description("How long the oldest message has been in this state")
                .tags("queue", queue, "state", state)
                .register(meters.registry());
    }

    private double read(String queue, ToLongFunction<QueueStats> value) {
        Map<String, QueueStats> current = sample;
        return current == null ? Double.NaN : (double) value.applyAsLong(current.getOrDefault(queue, EMPTY));
    }
}
