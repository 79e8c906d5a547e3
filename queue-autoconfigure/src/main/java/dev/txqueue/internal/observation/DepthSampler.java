package dev.txqueue.internal.observation;

import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.lease.Throttle;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.QueryTimeoutException;

/** Keeps a sample of each queue's depth, so that a scrape never waits for the database. */
public final class DepthSampler {

    private static final Logger log = LoggerFactory.getLogger(DepthSampler.class);

    /** Queue names can come from data, and gauges are never freed. */
    private static final int MAX_GAUGED = 1000;

    private static final Duration RECENT = Duration.ofSeconds(1);
    /** A slow sample is kept for this many times as long as it took, up to the interval. */
    private static final int TIME_SHARE = 50;

    /** Where counting keeps taking longer than this, it is left to the background, which comes round well within a limit. */
    private static final Duration SLOW = Duration.ofMillis(100);

    private static final Duration OLDEST = Duration.ofSeconds(90);

    private static final Map<String, ToLongFunction<QueueStats>> STATES = Map.of(
            "ready", QueueStats::ready,
            "scheduled", QueueStats::scheduled,
            "blocked", QueueStats::blocked,
            "running", QueueStats::running,
            "dead", QueueStats::dead);
    private static final Map<String, Function<QueueStats, Duration>> AGES =
            Map.of("ready", QueueStats::oldestReadyAge, "running", QueueStats::oldestRunningAge);

    /** @param changes how many changes operators had made on this node before it */
    record Sample(Depths depths, long takenAt, long cost, long changes) {}

    private final Sessions side;
    private final Inspection inspection;
    private final Throttle throttle;
    private final QueueMeters meters;
    private final PublishedMeters published;
    private final long interval;
    private final Set<String> gauged = new HashSet<>();
    private final ReentrantLock sampling = new ReentrantLock();
    private final AtomicLong changes = new AtomicLong();
    private volatile @Nullable Sample sample;
    private volatile boolean slow;
    private boolean outOfGauges;

    public DepthSampler(
            Sessions side,
            Inspection inspection,
            Throttle throttle,
            QueueMeters meters,
            PublishedMeters published,
            Duration interval) {
        this.side = side;
        this.inspection = inspection;
        this.throttle = throttle;
        this.meters = meters;
        this.published = published;
        this.interval = interval.toNanos();
    }

    /** The latest sample, or empty while the database cannot be read. It never waits. */
    public Optional<Depths> latest() {
        return Optional.ofNullable(sample).map(Sample::depths);
    }

    /** A sample that is about a second old, or older where sampling is slow. Those who ask together share one. */
    public Depths recent() {
        Sample known = sample;
        if (known != null && isRecent(known)) {
            return known.depths();
        }
        lock();
        try {
            Sample last = sample;
            return (last != null && isRecent(last) ? last : take()).depths();
        } finally {
            sampling.unlock();
        }
    }

    /** Makes the next {@link #recent} read the database. */
    public void outdate() {
        changes.incrementAndGet();
    }

    Sample take() {
        lock();
        Sample next = null;
        try {
            List.copyOf(meters.queues()).forEach(this::addGauges);
            long changesBefore = changes.get();
            next = side.transact(session -> read(session, changesBefore));
            Sample before = sample;
            slow = before != null && Math.min(before.cost(), next.cost()) > SLOW.toNanos();
            next.depths().stats().keySet().forEach(this::addGauges);
            next.depths().paused().forEach(this::addGauges);
            return next;
        } finally {
            sample = next;
            sampling.unlock();
        }
    }

    private boolean isRecent(Sample last) {
        long keptFor =
                slow ? OLDEST.toNanos() : Math.min(interval, Math.max(RECENT.toNanos(), last.cost() * TIME_SHARE));
        return last.changes() == changes.get() && System.nanoTime() - last.takenAt() < keptFor;
    }

    private Sample read(Session session, long changesBefore) {
        long start = System.nanoTime();
        List<String> queues = inspection.queuesWithMessages(session);
        Map<String, QueueStats> stats = inspection.stats(session, queues, QueueSummary.CAP);
        Depths depths = new Depths(stats, throttle.pauses(session).keySet(), Instant.now());
        long end = System.nanoTime();
        return new Sample(depths, end, end - start, changesBefore);
    }

    private void lock() {
        try {
            if (sampling.tryLock(Sessions.DEADLINE.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new QueryTimeoutException("TxQueue is still waiting for the database to count its queues");
    }

    private void addGauges(String queue) {
        if (gauged.size() >= MAX_GAUGED && !gauged.contains(queue) && !outOfGauges) {
            outOfGauges = true;
            log.warn(
                    "Only {} queues get gauges. The dashboard, QueueAdmin and the health checks cover them all",
                    MAX_GAUGED);
        }
        if (outOfGauges || !gauged.add(queue)) {
            return;
        }
        Tags tags = Tags.of("queue", queue);
        STATES.forEach((state, count) -> published.gauge(
                "txqueue.depth",
                "Messages in the whole cluster, counted up to " + QueueSummary.CAP,
                tags.and("state", state),
                reading(depths -> count.applyAsLong(depths.of(queue)))));
        AGES.forEach((state, age) -> published.timeGauge(
                "txqueue.oldest.age",
                "How long the oldest message has been in this state",
                tags.and("state", state),
                reading(depths -> age.apply(depths.of(queue)).toMillis())));
        published.gauge(
                "txqueue.paused",
                "1 while the queue is paused",
                tags,
                reading(depths -> depths.paused().contains(queue) ? 1 : 0));
    }

    private DoubleSupplier reading(ToLongFunction<Depths> value) {
        return () -> latest().map(depths -> (double) value.applyAsLong(depths)).orElse(Double.NaN);
    }
}
