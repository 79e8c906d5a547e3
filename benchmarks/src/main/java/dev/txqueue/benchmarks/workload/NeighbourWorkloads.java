package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.result.Metric.OTHER_SENDS;
import static dev.txqueue.benchmarks.result.Metric.P50;
import static dev.txqueue.benchmarks.result.Metric.P99;
import static dev.txqueue.benchmarks.result.Metric.WAIT;
import static dev.txqueue.benchmarks.workload.Target.atMost;
import static dev.txqueue.benchmarks.workload.Target.median;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.Behind;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Latency;
import java.util.List;
import java.util.Map;

/** How long a message waits because of others. */
record NeighbourWorkloads(Sizes sizes) {

    private static final int BUSY_RATE = 2_500;
    private static final int LARGE_RATE = 4;

    Workload busyQueues() {
        int many = sizes.crowd() / 1_000;
        return new Workload(
                "latency-busy",
                "A quiet queue beside " + Metric.format(BUSY_RATE) + " sends/s to others",
                sizes.rounds(),
                List.of(P50, P99, OTHER_SENDS),
                List.of(alone(), besideQueues("some", many / 10), besideQueues("many", many)),
                List.of(
                        within(3, "some", P50, "Beside some queues, p50 within 3 times its own"),
                        within(3, "many", P50, "Beside many, the same"),
                        Target.value(
                                "The other sends keep their pace",
                                median("txqueue-many", OTHER_SENDS),
                                rate -> rate >= 0.95 * BUSY_RATE)));
    }

    Workload largeMessages() {
        return new Workload(
                "latency-large",
                "Small messages beside " + LARGE_RATE + " of 5 MB a second",
                sizes.rounds(),
                List.of(P99, P50, OTHER_SENDS),
                List.of(
                        alone(),
                        besideLarge(Queues.OTHER).as("other-queue", "large ones in another queue"),
                        besideLarge(Route.ORDERS).as("same-queue", "large ones in the same queue")),
                List.of(
                        within(5, "other-queue", P99, "With them in another queue, p99 within 5 times their own"),
                        within(5, "same-queue", P99, "In the same queue, the same")));
    }

    /** The plain drain took half a second over the live ones when the target was set. */
    Workload expired() {
        int expired = sizes.crowd() / 2;
        int live = sizes.crowd() / 25;
        return new Workload(
                        "expired",
                        "A fresh message behind " + Metric.format(expired) + " expired ones",
                        sizes.rounds(),
                        List.of(WAIT),
                        List.of(
                                Entrant.of(TXQUEUE, Listener.EMPTY, new Behind(Route.PLAIN, live))
                                        .noting("behind " + Metric.format(live) + " live ones"),
                                Entrant.of(
                                                TXQUEUE,
                                                Listener.EMPTY,
                                                new Behind(Route.PLAIN.by(Route.Kind.EXPIRED), expired))
                                        .as("expired", "behind the expired ones")),
                        List.of(
                                within(1, "expired", WAIT, "No longer than behind the live ones"),
                                Target.value(
                                        "Under half a second",
                                        median("txqueue-expired", WAIT),
                                        millis -> millis < 500)))
                .onPostgresOnly();
    }

    private static Target within(double times, String variant, Metric metric, String text) {
        return atMost(times, median("txqueue-" + variant, metric), median("txqueue", metric), text);
    }

    private static Entrant alone() {
        return Entrant.of(TXQUEUE, Listener.EMPTY, new Latency(Route.PLAIN, LatencyWorkloads.TRICKLE))
                .noting("alone");
    }

    private static Entrant besideQueues(String id, int queues) {
        return Entrant.of(TXQUEUE, Listener.NEIGHBOURS, beside(Route.PLAIN.by(Route.Kind.DEALT, queues), BUSY_RATE))
                .with(Map.of(Setup.SUBSCRIBERS, Integer.toString(queues)))
                .as(id, "beside " + Metric.format(queues) + " queues");
    }

    private static Entrant besideLarge(String queue) {
        return Entrant.of(TXQUEUE, Listener.FEATURES, beside(Route.to(queue).by(Route.Kind.LARGE), LARGE_RATE));
    }

    private static Latency beside(Route others, int perSecond) {
        return new Latency(Route.PLAIN, LatencyWorkloads.TRICKLE, new Latency.Beside(others, perSecond));
    }
}
