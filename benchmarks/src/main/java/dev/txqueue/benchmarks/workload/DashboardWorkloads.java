package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.workload.Target.atMost;
import static dev.txqueue.benchmarks.workload.Target.median;
import static dev.txqueue.benchmarks.workload.Target.shareOfPlain;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.scenario.CrowdedDrain;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.FirstDraws;
import dev.txqueue.benchmarks.scenario.Installation;
import java.util.List;

/** The dashboard of a large installation. */
final class DashboardWorkloads {

    private static final Installation SMALL = new Installation(10, 1_000, 10);

    private DashboardWorkloads() {}

    static Workload pages(Sizes sizes) {
        Installation large = large(sizes);
        return new Workload(
                        "dashboard",
                        "The first draw of each page of the dashboard",
                        sizes.rounds(),
                        FirstDraws.metrics(),
                        List.of(
                                Entrant.of(TXQUEUE, Listener.FEATURES, new FirstDraws(SMALL))
                                        .noting(SMALL.label()),
                                Entrant.of(TXQUEUE, Listener.FEATURES, new FirstDraws(large))
                                        .as("large", large.label())),
                        FirstDraws.metrics().stream()
                                .map(page -> atMost(
                                        3,
                                        median("txqueue-large", page),
                                        median("txqueue", page),
                                        page.heading() + ": within 3 times"))
                                .toList())
                .onPostgresOnly();
    }

    static Workload drain(Sizes sizes) {
        Installation large = large(sizes);
        int messages = sizes.crowd() / 4;
        return new Workload(
                        "dashboard-drain",
                        "Drain beside " + large.label(),
                        sizes.rounds(),
                        List.of(RATE),
                        List.of(
                                Entrant.of(TXQUEUE, Listener.EMPTY, new CrowdedDrain(large, Route.PLAIN, messages)),
                                Entrant.of(TXQUEUE, Listener.WATCHED, new CrowdedDrain(large, Route.PLAIN, messages))
                                        .as("watched", "dashboard open")),
                        List.of(shareOfPlain(0.97, "watched", RATE, "Under 3% lost with the dashboard open")))
                .onPostgresOnly();
    }

    private static Installation large(Sizes sizes) {
        return new Installation(sizes.crowd() / 1_000, sizes.crowd(), sizes.crowd() / 10);
    }
}
