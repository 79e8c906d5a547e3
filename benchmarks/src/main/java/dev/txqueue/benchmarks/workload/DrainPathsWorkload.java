package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.contender.Listener.DEAD_LETTER;
import static dev.txqueue.benchmarks.contender.Listener.EMPTY;
import static dev.txqueue.benchmarks.contender.Listener.FAIL;
import static dev.txqueue.benchmarks.contender.Listener.NONE;
import static dev.txqueue.benchmarks.contender.Listener.RECEIVER;
import static dev.txqueue.benchmarks.contender.Listener.RETRY_LATER;
import static dev.txqueue.benchmarks.contender.Listener.SLOW;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.workload.Target.median;
import static dev.txqueue.benchmarks.workload.Target.shareOfPlain;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.Bulk;
import dev.txqueue.benchmarks.scenario.Drain;
import dev.txqueue.benchmarks.scenario.Entrant;
import java.util.List;
import java.util.Map;

/** Drains that leave the plain path, each beside the plain drain. */
record DrainPathsWorkload(Sizes sizes) {

    /** The log would be written to the harness's terminal, which is not what is measured. */
    private static final Map<String, String> OUTAGE =
            Map.of("txqueue.defaults.retry.initial-delay", "1h", "logging.level.dev.txqueue", "off");

    Workload workload(boolean postgres) {
        int queues = sizes.crowd() / 1_000;
        return new Workload(
                "drain-paths",
                "Drain, off the plain path",
                sizes.rounds(),
                List.of(RATE, Metric.THREADS),
                List.of(
                        draining(EMPTY),
                        over(queues / 10, "few-queues"),
                        over(queues * 3 / 10, "more-queues"),
                        over(queues, "queues"),
                        draining(FAIL).with(OUTAGE).as("fail", "every delivery fails"),
                        draining(RETRY_LATER).with(OUTAGE).as("later", "every delivery asks to retry later"),
                        draining(DEAD_LETTER).with(OUTAGE).as("dead", "every delivery makes a dead letter"),
                        draining(EMPTY)
                                .with(Map.of("txqueue.defaults.history-retention", "1h"))
                                .as("history", "history on"),
                        draining(RECEIVER).as("receiver", "QueueReceiver, 100 at a time"),
                        draining(Route.Kind.ORDERING_KEY, 1).as("hot-key", "one ordering key"),
                        draining(Route.Kind.GROUP, 1_000).as("groups", "1,000 groups"),
                        draining(Route.Kind.GROUP, 1).as("one-group", "one group"),
                        draining(EMPTY)
                                .with(Map.of("txqueue.defaults.rate-limit", "10000/s"))
                                .as("rate", "rate-limit 10000/s"),
                        draining(SLOW)
                                .with(Map.of(
                                        "txqueue.defaults.concurrency",
                                        "10",
                                        "txqueue.defaults.cluster-concurrency",
                                        "10"))
                                .as("cluster", "cluster-concurrency 10, 10 ms handlers"),
                        clearing(Bulk.Operation.REDRIVE).as("redrive", "redrive"),
                        clearing(Bulk.Operation.PURGE).as("purge", "purge")),
                List.of(
                        shareOfPlain(0.5, "queues", RATE, "Over many queues, half the plain drain"),
                        Target.atMost(
                                2,
                                median("txqueue-queues", Metric.THREADS),
                                median("txqueue", Metric.THREADS),
                                "Over many queues, at most twice the threads"),
                        shareOfPlain(1 / 3.0, "fail", RATE, "Failing, a third"),
                        shareOfPlain(1 / 3.0, "later", RATE, "Retrying later, a third"),
                        shareOfPlain(1 / 3.0, "dead", RATE, "Making dead letters, a third"),
                        shareOfPlain(0.6, "history", RATE, "With history, 60%"),
                        shareOfPlain(0.5, "receiver", RATE, "With QueueReceiver, half"),
                        postgres
                                ? shareOfPlain(1 / 20.0, "hot-key", RATE, "On one ordering key, a twentieth")
                                : shareOfPlain(1 / 30.0, "hot-key", RATE, "On one ordering key, a thirtieth"),
                        shareOfPlain(0.5, "groups", RATE, "Over many groups, half"),
                        shareOfPlain(0.25, "one-group", RATE, "In one group, a quarter"),
                        Target.value("95% of a rate limit", median("txqueue-rate", RATE), rate -> rate >= 9_500),
                        Target.value(
                                "85% of what cluster-concurrency allows",
                                median("txqueue-cluster", RATE), rate -> rate >= 850),
                        shareOfPlain(1, "redrive", RATE, "A redrive no slower than a drain"),
                        shareOfPlain(1, "purge", RATE, "A purge no slower than a drain")));
    }

    private Entrant over(int queues, String id) {
        return Entrant.subscribed(queues, route -> new Drain(route, least())).as(id, Metric.format(queues) + " queues");
    }

    private int least() {
        return sizes.crowd() / 20;
    }

    private Entrant draining(Listener listener) {
        return Entrant.of(TXQUEUE, listener, new Drain(Route.PLAIN, least()));
    }

    private Entrant draining(Route.Kind kind, int spread) {
        return Entrant.of(TXQUEUE, EMPTY, new Drain(Route.PLAIN.by(kind, spread), least()));
    }

    private Entrant clearing(Bulk.Operation operation) {
        return Entrant.of(TXQUEUE, NONE, new Bulk(operation, Route.PLAIN, least()));
    }
}
