package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.DB_SCHEDULER;
import static dev.txqueue.benchmarks.contender.Library.MODULITH;
import static dev.txqueue.benchmarks.contender.Library.TRANSACTION_OUTBOX;
import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.contender.Listener.EMPTY;
import static dev.txqueue.benchmarks.contender.Listener.FEATURES;
import static dev.txqueue.benchmarks.contender.Listener.MANY_QUEUES;
import static dev.txqueue.benchmarks.result.Metric.BACKLOG;
import static dev.txqueue.benchmarks.result.Metric.IDLE_STATEMENTS;
import static dev.txqueue.benchmarks.result.Metric.P50;
import static dev.txqueue.benchmarks.result.Metric.P99;
import static dev.txqueue.benchmarks.result.Metric.SEND_RATE;
import static dev.txqueue.benchmarks.workload.Target.atMost;
import static dev.txqueue.benchmarks.workload.Target.lowestPeer;
import static dev.txqueue.benchmarks.workload.Target.median;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Idle;
import dev.txqueue.benchmarks.scenario.Latency;
import java.util.List;

/** How soon a handler starts, and what waiting for work costs. */
record LatencyWorkloads(Sizes sizes) {

    static final int TRICKLE = 200;

    Workload remoteLatency() {
        return new Workload(
                "latency-remote",
                "Commit to handler start, on another node",
                sizes.rounds(),
                List.of(P50, P99),
                List.of(
                        trickling(TXQUEUE).onNodes(2),
                        trickling(DB_SCHEDULER).onNodes(2).noting("100 ms poll")),
                List.of(
                        atMost(0.1, median("txqueue", P50), lowestPeer(P50), "p50 a tenth of the best peer's"),
                        atMost(0.2, median("txqueue", P99), lowestPeer(P99), "p99 a fifth of the best peer's")));
    }

    Workload localLatency() {
        return new Workload(
                "latency-local",
                "Commit to handler start, on the sending node",
                sizes.rounds(),
                List.of(P50, P99),
                List.of(
                        trickling(TXQUEUE),
                        trickling(DB_SCHEDULER),
                        trickling(TRANSACTION_OUTBOX),
                        trickling(MODULITH)),
                List.of(atMost(1.5, median("txqueue", P50), lowestPeer(P50), "p50 within 1.5 times the best peer's")));
    }

    Workload signal() {
        return new Workload(
                        "latency-signal",
                        "A signal's commit to the next step's start",
                        sizes.rounds(),
                        List.of(P50, P99),
                        List.of(
                                trickling(TXQUEUE).noting("a message"),
                                trickling(Route.to(Queues.APPROVALS).by(Route.Kind.SIGNAL))
                                        .as("signal", "a signal")),
                        List.of(atMost(
                                2,
                                median("txqueue-signal", P50),
                                median("txqueue", P50),
                                "p50 within 2 times a message's")))
                .onPostgresOnly();
    }

    Workload reply() {
        return new Workload(
                "latency-reply",
                "A request to its reply",
                sizes.rounds(),
                List.of(P50, P99),
                List.of(
                        trickling(TXQUEUE).noting("a message"),
                        trickling(Route.to(Queues.REPLIES).by(Route.Kind.REQUEST))
                                .as("request", "request and reply")),
                List.of(atMost(
                        3, median("txqueue-request", P50), median("txqueue", P50), "p50 within 3 times a message's")));
    }

    Workload idle() {
        Idle idle = new Idle(sizes.idle());
        int many = sizes.crowd() / 1_000;
        return new Workload(
                "idle",
                "Idle, " + Setup.IDLE_QUEUES + " queues",
                1,
                List.of(IDLE_STATEMENTS),
                List.of(
                        Entrant.of(TXQUEUE, MANY_QUEUES, idle),
                        Entrant.subscribed(many, route -> idle).as("queues", Metric.format(many) + " queues"),
                        Entrant.of(DB_SCHEDULER, MANY_QUEUES, idle).noting("100 ms poll")),
                List.of(
                        Target.value(
                                "At most 3 statements/s per node",
                                median("txqueue", IDLE_STATEMENTS),
                                rate -> rate <= 3),
                        Target.value(
                                "With many queues, at most 10",
                                median("txqueue-queues", IDLE_STATEMENTS),
                                rate -> rate <= 10)));
    }

    Workload live() {
        int rate = sizes.liveRate();
        Target.Figure sent = median("txqueue-held", SEND_RATE);
        return new Workload(
                "live",
                "Live senders and workers at " + Metric.format(rate) + " messages/s, snapshot held open",
                1,
                List.of(P99, P50, SEND_RATE, BACKLOG),
                List.of(
                        Entrant.of(TXQUEUE, EMPTY, new Latency(Route.PLAIN, rate, false, sizes.liveBaseline(), null))
                                .noting(sizes.liveBaseline().toSeconds() + " s"),
                        Entrant.of(TXQUEUE, EMPTY, new Latency(Route.PLAIN, rate, true, sizes.live(), null))
                                .as("held", sizes.live().toSeconds() + " s, snapshot held")),
                List.of(
                        atMost(
                                1,
                                median("txqueue-held", BACKLOG),
                                sent,
                                "No growing backlog: under a second's sends wait at the end"),
                        atMost(
                                2,
                                median("txqueue-held", P99),
                                median("txqueue", P99),
                                "p99 within 2 times the run without it")));
    }

    private static Entrant trickling(Route route) {
        return Entrant.of(TXQUEUE, FEATURES, new Latency(route, TRICKLE));
    }

    private static Entrant trickling(Library library) {
        return Entrant.of(library, EMPTY, new Latency(Route.PLAIN, TRICKLE));
    }
}
