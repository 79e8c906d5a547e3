package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.DB_SCHEDULER;
import static dev.txqueue.benchmarks.contender.Library.JDBC;
import static dev.txqueue.benchmarks.contender.Library.JOBRUNR;
import static dev.txqueue.benchmarks.contender.Library.MODULITH;
import static dev.txqueue.benchmarks.contender.Library.TRANSACTION_OUTBOX;
import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.contender.Listener.EMPTY;
import static dev.txqueue.benchmarks.contender.Listener.INSERT;
import static dev.txqueue.benchmarks.contender.Listener.INSERT_BATCH;
import static dev.txqueue.benchmarks.contender.Listener.INSERT_IN_TRANSACTION;
import static dev.txqueue.benchmarks.result.Metric.LAST_TENTH;
import static dev.txqueue.benchmarks.result.Metric.LOG_BYTES;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.result.Metric.STATEMENTS;
import static dev.txqueue.benchmarks.workload.Target.atLeast;
import static dev.txqueue.benchmarks.workload.Target.highestPeer;
import static dev.txqueue.benchmarks.workload.Target.median;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.BacklogDrain;
import dev.txqueue.benchmarks.scenario.Bulk;
import dev.txqueue.benchmarks.scenario.Drain;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.SnapshotDrain;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How fast a backlog goes. */
record DrainWorkloads(Sizes sizes) {

    private static final List<Metric> DRAIN_METRICS = List.of(RATE, LOG_BYTES, STATEMENTS);
    private static final Map<String, String> AS_MANY_THREADS =
            Map.of("txqueue.defaults.concurrency", Integer.toString(Setup.PEER_THREADS));

    Workload drain() {
        Target.Figure ours = median("txqueue", RATE);
        Target.Figure bestInJava = Target.highest(RATE, library -> library.isPeer() && library != Library.GRAPHILE);
        return new Workload(
                "drain",
                "Drain, empty listener",
                sizes.rounds(),
                DRAIN_METRICS,
                List.of(
                        draining(TXQUEUE, EMPTY),
                        Entrant.of(TXQUEUE, EMPTY, new Drain(Route.PLAIN.by(Route.Kind.ORDERING_KEY, 5_000), 0))
                                .as("keyed", "5,000 ordering keys"),
                        draining(DB_SCHEDULER, EMPTY),
                        draining(JOBRUNR, EMPTY),
                        draining(TRANSACTION_OUTBOX, EMPTY),
                        draining(MODULITH, EMPTY),
                        draining(Library.NAMASTACK, EMPTY),
                        draining(Library.GRAPHILE, EMPTY),
                        draining(Library.GRAPHILE, EMPTY).onNodes(2).as("two", "two processes"),
                        draining(JDBC, EMPTY)),
                List.of(
                        atLeast(10, ours, median("db-scheduler", RATE), "10 times db-scheduler"),
                        atLeast(5, ours, bestInJava, "5 times the best peer on the JVM"),
                        atLeast(2, ours, median("namastack", RATE), "Twice namastack-outbox"),
                        atLeast(2, ours, Target.highest(RATE, Library.GRAPHILE::equals), "Twice graphile-worker"),
                        atLeast(
                                1,
                                median("txqueue-keyed", RATE),
                                bestInJava,
                                "With ordering keys, the best JVM peer's unordered rate")));
    }

    Workload insert() {
        return new Workload(
                "insert",
                "Drain, listener inserts a row",
                sizes.rounds(),
                DRAIN_METRICS,
                List.of(
                        draining(TXQUEUE, INSERT).with(AS_MANY_THREADS).noting("concurrency 20"),
                        draining(TXQUEUE, INSERT_IN_TRANSACTION)
                                .with(AS_MANY_THREADS)
                                .as("transactional", "@Transactional, concurrency 20"),
                        draining(TXQUEUE, INSERT_BATCH).as("batch", "@Transactional, batches of " + Setup.BATCH_SIZE),
                        draining(DB_SCHEDULER, INSERT),
                        draining(JOBRUNR, INSERT),
                        draining(TRANSACTION_OUTBOX, INSERT),
                        draining(MODULITH, INSERT),
                        draining(JDBC, INSERT_BATCH).noting("batches of " + Setup.BATCH_SIZE)),
                List.of(
                        atLeast(2, median("txqueue", RATE), highestPeer(RATE), "At least once, 2 times the best peer"),
                        atLeast(
                                1,
                                median("txqueue-transactional", RATE),
                                highestPeer(RATE),
                                "Exactly once, the best peer's rate"),
                        atLeast(
                                5,
                                median("txqueue-batch", RATE),
                                highestPeer(RATE),
                                "Exactly once in batches, 5 times the best peer")));
    }

    Workload networkDrain() {
        return new Workload(
                "network-drain",
                "Drain, with 1 ms added to each round trip",
                sizes.rounds(),
                DRAIN_METRICS,
                Stream.of(TXQUEUE, DB_SCHEDULER, JDBC)
                        .map(library -> draining(library, EMPTY).behind(Workloads.NETWORK))
                        .toList(),
                List.of());
    }

    Workload nodes() {
        return new Workload(
                "nodes",
                "Drain, four nodes against one",
                sizes.rounds(),
                DRAIN_METRICS,
                List.of(
                        draining(TXQUEUE, EMPTY).noting("one node"),
                        draining(TXQUEUE, EMPTY).onNodes(4).as("four", "four nodes")),
                List.of());
    }

    Workload snapshot() {
        int messages = sizes.snapshotMessages();
        Duration unhurried = Duration.ofMinutes(10);
        Duration brief = sizes.round().multipliedBy(4);
        String fewer = "up to " + Metric.format(messages / 10.0);
        return new Workload(
                "snapshot",
                "Drain of " + Metric.format(messages) + " with a snapshot held open",
                sizes.rounds(),
                List.of(RATE, LAST_TENTH),
                List.of(
                        Entrant.of(TXQUEUE, EMPTY, new SnapshotDrain(messages, false, unhurried)),
                        Entrant.of(TXQUEUE, EMPTY, new SnapshotDrain(messages, true, unhurried))
                                .as("held", "snapshot held"),
                        Entrant.of(DB_SCHEDULER, EMPTY, new SnapshotDrain(messages / 10, false, brief))
                                .noting(fewer),
                        Entrant.of(DB_SCHEDULER, EMPTY, new SnapshotDrain(messages / 10, true, brief))
                                .as("held", fewer + ", snapshot held")),
                List.of(
                        atLeast(
                                0.9,
                                median("txqueue-held", RATE),
                                median("txqueue", RATE),
                                "90% of the rate without it"),
                        atLeast(
                                0.9,
                                median("txqueue-held", LAST_TENTH),
                                median("txqueue", RATE),
                                "The same in the last tenth")));
    }

    Workload clearing() {
        int messages = sizes.crowd();
        return new Workload(
                "clearing",
                "Redrive and purge of " + Metric.format(messages),
                1,
                List.of(RATE),
                List.of(
                        Entrant.of(TXQUEUE, EMPTY, new SnapshotDrain(messages, false, Duration.ofMinutes(10)))
                                .noting("drain"),
                        Entrant.of(TXQUEUE, Listener.NONE, new Bulk(Bulk.Operation.REDRIVE, Route.PLAIN, messages))
                                .as("redrive", "redrive"),
                        Entrant.of(TXQUEUE, Listener.NONE, new Bulk(Bulk.Operation.PURGE, Route.PLAIN, messages))
                                .as("purge", "purge")),
                List.of(
                        Target.shareOfPlain(1, "redrive", RATE, "A redrive no slower than draining as many"),
                        Target.shareOfPlain(1, "purge", RATE, "A purge, the same")));
    }

    Workload keyedSnapshot() {
        Route keys = Route.PLAIN.by(Route.Kind.ORDERING_KEY, 10);
        int messages = sizes.crowd() / 10;
        Duration limit = sizes.round().multipliedBy(10);
        return new Workload(
                "snapshot-keys",
                "Drain of up to " + Metric.format(messages) + " over 10 ordering keys with a snapshot held open",
                sizes.rounds(),
                List.of(RATE, LAST_TENTH),
                List.of(
                        Entrant.of(TXQUEUE, EMPTY, new SnapshotDrain(keys, messages, false, limit)),
                        Entrant.of(TXQUEUE, EMPTY, new SnapshotDrain(keys, messages, true, limit))
                                .as("held", "snapshot held")),
                List.of(
                        Target.shareOfPlain(0.8, "held", RATE, "80% of the rate without it"),
                        atLeast(
                                0.8,
                                median("txqueue-held", LAST_TENTH),
                                median("txqueue", RATE),
                                "The same in the last tenth")));
    }

    Workload backlog() {
        int deep = sizes.backlog();
        int shallow = deep / 100;
        return new Workload(
                "backlog",
                "Backlog of " + Metric.format(deep) + " against " + Metric.format(shallow),
                sizes.rounds(),
                DRAIN_METRICS,
                List.of(
                        Entrant.of(TXQUEUE, EMPTY, new BacklogDrain(shallow, shallow))
                                .noting(Metric.format(shallow) + " waiting"),
                        Entrant.of(TXQUEUE, EMPTY, new BacklogDrain(deep, shallow))
                                .as("deep", Metric.format(deep) + " waiting")),
                List.of(atLeast(
                        0.85,
                        median("txqueue-deep", RATE),
                        median("txqueue", RATE),
                        "At most 15% slower, in the same heap")));
    }

    private static Entrant draining(Library library, Listener listener) {
        return Entrant.of(library, listener, new Drain());
    }
}
