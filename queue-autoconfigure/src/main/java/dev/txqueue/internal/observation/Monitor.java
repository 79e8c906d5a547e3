package dev.txqueue.internal.observation;

import dev.txqueue.Finding;
import dev.txqueue.Finding.Kind;
import dev.txqueue.QueueHealth;
import dev.txqueue.internal.loop.FindingSource;
import dev.txqueue.internal.loop.Loop;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Runs this node's heartbeat and sampler, and says what they and the workers have found wrong. */
public final class Monitor implements SmartLifecycle, QueueHealth {

    /** Sampling takes at most one part in this many of the time. */
    private static final int TIME_SHARE = 100;

    private static final int MAX_INTERVALS = 6;

    private static final int SAMPLES_BETWEEN_COLLECTIONS = 6;
    /** A connection that had gone stale is replaced well within this. */
    private static final Duration BLIP = Duration.ofSeconds(2);

    private static final Duration MIN_PATIENCE = Duration.ofSeconds(3);
    private static final Duration PATIENCE_AT_STOP = Duration.ofSeconds(3);

    /** What the monitor needs to know of this node's workers and other parts. */
    public record Watched(Supplier<List<Loop.Status>> loops, FindingSource parts, int phase) {}

    private final DepthSampler sampler;
    private final Watched workers;
    private final long interval;
    private final Duration patience;
    private final Heartbeat heartbeat;
    private final ClusterChecks checks;
    private volatile List<Finding> inCluster = List.of();
    private volatile @Nullable Run run;
    private long samplesTaken;

    public Monitor(
            Heartbeat heartbeat, DepthSampler sampler, ClusterChecks checks, Watched workers, Duration interval) {

        this.sampler = sampler;
        this.workers = workers;
        this.interval = interval.toNanos();
        this.patience = Collections.max(List.of(Heartbeat.interval(interval), MIN_PATIENCE));
        this.heartbeat = heartbeat;
        this.checks = checks;
    }

    @Override
    public List<Finding> findings() {
        Run current = run;
        if (current == null) {
            return List.of();
        }
        // Without the database, every worker fails and every other finding is out of date, but for its cause.
        return database(current.beats.status())
                .map(down -> Stream.concat(
                                Stream.of(down),
                                workers.parts().findings().filter(it -> it.kind() == Kind.CONNECTION_LIMIT))
                        .toList())
                .orElseGet(() -> Stream.of(stalledWorkers(), workers.parts().findings(), inCluster.stream())
                        .flatMap(found -> found)
                        .sorted(Comparator.comparing(Finding::kind))
                        .toList());
    }

    @Override
    public synchronized void start() {

        if (run == null) {
            Run next = new Run();
            run = next;
            next.beats.start();
            next.samples.start();
        }
    }

    @Override
    public synchronized void stop() {
        Run current = run;
        if (current != null) {
            run = null;
            current.stop();
        }
    }

    @Override
    public boolean isRunning() {
        return run != null;
    }

    /** It stops after the workers, so that it can report their last deliveries. */
    @Override
    public int getPhase() {
        return workers.phase() - 2;
    }

    /** Counts the findings of each kind in a gauge. */
    public void addGauges(PublishedMeters published) {
        for (Kind kind : Kind.values()) {
            published.gauge(
                    "txqueue.findings",
                    "What this node's health check has found",
                    Tags.of("kind", kind.name().toLowerCase(Locale.ROOT)),
                    () -> findings().stream().filter(it -> it.kind() == kind).count());
        }
    }

    private Optional<Finding> database(Loop.Status beats) {
        if (beats.failingFor().compareTo(BLIP) > 0) {
            return Optional.of(
                    heartbeat.wasRefusedAsReadOnly()
                            ? new Finding(Kind.DATABASE_READ_ONLY, null, "The database is read-only", beats.failure())
                            : new Finding(Kind.DATABASE_DOWN, null, "The database cannot be used", beats.failure()));
        }
        return beats.busyFor().compareTo(patience) > 0
                ? Optional.of(new Finding(
                        Kind.DATABASE_DOWN,
                        null,
                        "The database has not answered for " + beats.busyFor().toSeconds() + " s"))
                : Optional.empty();
    }

    private Stream<Finding> stalledWorkers() {
        return workers.loops().get().stream()
                .filter(loop -> loop.failingFor().compareTo(patience) > 0
                        || loop.busyFor().compareTo(patience.multipliedBy(3)) > 0)
                .map(loop -> new Finding(
                        Kind.STALLED_WORKER,
                        null,
                        loop.failure() == null
                                ? "The %s has been stuck for %d s"
                                        .formatted(loop.name(), loop.busyFor().toSeconds())
                                : "The %s has been failing for %d s"
                                        .formatted(
                                                loop.name(), loop.failingFor().toSeconds()),
                        loop.failure()));
    }

    private long sample() {
        // First, so that their rows do not pile up while samples fail.
        if (++samplesTaken % SAMPLES_BETWEEN_COLLECTIONS == 0) {
            heartbeat.collectSqlSends();
        }
        DepthSampler.Sample sample = sampler.take();
        inCluster = checks.run(sample.depths());
        long cost = sample.cost() + System.nanoTime() - sample.takenAt();
        return Math.max(interval, Math.min(cost * TIME_SHARE, interval * MAX_INTERVALS));
    }

    private final class Run {

        private final Loop beats = new Loop("heartbeat", this::beat);
        private final Loop samples = new Loop("sampler", Monitor.this::sample);
        private volatile boolean stopping;

        void stop() {
            samples.stop();
            stopping = true;
            beats.wake();
            try {
                beats.join(PATIENCE_AT_STOP);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            beats.stop();
        }

        private long beat() {
            if (!stopping) {
                return heartbeat.beat();
            }
            beats.stop();
            heartbeat.leave();
            return 0;
        }
    }
}
