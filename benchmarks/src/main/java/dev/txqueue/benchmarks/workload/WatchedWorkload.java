package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.workload.Target.atLeast;
import static dev.txqueue.benchmarks.workload.Target.median;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.scenario.Drain;
import dev.txqueue.benchmarks.scenario.Entrant;
import java.util.List;

/** What the dashboard, the HTTP API, health and tracing take from a drain. */
final class WatchedWorkload {

    private WatchedWorkload() {}

    static Workload of(Sizes sizes) {
        Target.Figure plain = median("txqueue", RATE);
        return new Workload(
                "watched",
                "Drain, with the operator's tools on",
                sizes.rounds(),
                List.of(RATE),
                List.of(
                        Entrant.of(TXQUEUE, Listener.EMPTY, new Drain()),
                        Entrant.of(TXQUEUE, Listener.WATCHED, new Drain()).as("watched", "dashboard open"),
                        Entrant.of(TXQUEUE, Listener.TRACED, new Drain()).as("traced", "dashboard open, with Brave")),
                List.of(
                        atLeast(0.9, median("txqueue-watched", RATE), plain, "Under 10% lost with the dashboard open"),
                        atLeast(0.95, median("txqueue-traced", RATE), plain, "Under 5% with a tracer too")));
    }
}
