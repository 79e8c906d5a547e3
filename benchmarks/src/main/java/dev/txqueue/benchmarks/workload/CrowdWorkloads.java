package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.contender.Listener.EMPTY;
import static dev.txqueue.benchmarks.contender.Listener.FEATURES;
import static dev.txqueue.benchmarks.result.Metric.HEAP;
import static dev.txqueue.benchmarks.result.Metric.IDLE_STATEMENTS;
import static dev.txqueue.benchmarks.result.Metric.IDLE_TIME;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.workload.Target.atLeast;
import static dev.txqueue.benchmarks.workload.Target.median;
import static dev.txqueue.benchmarks.workload.Target.shareOfPlain;

import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.Crowd;
import dev.txqueue.benchmarks.scenario.CrowdedDrain;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Idle;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What work that is not due costs everything else. */
record CrowdWorkloads(Sizes sizes) {

    Workload groups() {
        int groups = sizes.crowd() / 200;
        Route dealt = Route.PLAIN.by(Route.Kind.GROUP, groups);
        // A rate that keeps the crowd out of permits lets every other group run one message.
        Route oneEach = Route.PLAIN.by(Route.Kind.GROUP);
        Map<String, String> hourly = Map.of("txqueue.defaults.group-rate-limit", "1/h");
        return new Workload(
                        "groups",
                        "Drain of %s groups beside as many with %s held back".formatted(Metric.format(groups), crowd()),
                        sizes.rounds(),
                        List.of(RATE),
                        List.of(
                                draining(Crowd.NONE, dealt, groups * 10).noting("alone"),
                                draining(Crowd.pausedGroups(Route.ORDERS, groups, sizes.crowd()), dealt, groups * 10)
                                        .as("paused", "beside paused groups"),
                                draining(Crowd.NONE, oneEach, groups)
                                        .with(hourly)
                                        .as("limited", "rate-limited, alone"),
                                draining(Crowd.groupsOutOfPermits(Route.ORDERS, groups, sizes.crowd()), oneEach, groups)
                                        .with(hourly)
                                        .as("spent", "rate-limited, beside groups out of permits")),
                        List.of(
                                shareOfPlain(0.8, "paused", RATE, "Beside paused groups, 80% of the rate"),
                                atLeast(
                                        0.8,
                                        median("txqueue-spent", RATE),
                                        median("txqueue-limited", RATE),
                                        "Beside groups out of permits, the same")))
                .onPostgresOnly();
    }

    Workload bystander() {
        int messages = sizes.crowd() / 10;
        int some = sizes.crowd() / 100;
        Crowd features = Crowd.pausedGroups(Queues.OTHER, some / 2, some)
                .and(Crowd.debounced(some))
                .and(Crowd.schedules(some));
        return new Workload(
                        "bystander",
                        "Drain of a plain queue beside queues that use other features",
                        sizes.rounds(),
                        List.of(RATE),
                        List.of(
                                Entrant.of(TXQUEUE, EMPTY, new CrowdedDrain(Crowd.NONE, Route.PLAIN, messages)),
                                draining(features, Route.PLAIN, messages)
                                        .as("features", "beside paused groups, debounce keys and schedules"),
                                draining(Crowd.sleepingWorkflows(sizes.crowd()), Route.PLAIN, messages)
                                        .as("sleepers", "beside " + crowd() + " sleeping workflows")),
                        List.of(
                                shareOfPlain(0.95, "features", RATE, "Under 5% lost to groups, debounce and schedules"),
                                shareOfPlain(0.95, "sleepers", RATE, "Under 5% lost to sleeping workflows")))
                .onPostgresOnly();
    }

    Workload idle() {
        return new Workload(
                        "idle-crowd",
                        "Idle, with " + crowd() + " schedules or workflows that are not due",
                        1,
                        List.of(IDLE_STATEMENTS, IDLE_TIME, HEAP),
                        List.of(
                                idling(Crowd.NONE).noting("none"),
                                idling(Crowd.schedules(sizes.crowd())).as("schedules", "schedules"),
                                idling(Crowd.sleepingWorkflows(sizes.crowd())).as("sleepers", "sleeping workflows")),
                        Stream.of("schedules", "sleepers")
                                .flatMap(variant -> Stream.of(
                                        atMostMore(0.5, variant, IDLE_STATEMENTS, "statements/s"),
                                        atMostMore(2, variant, IDLE_TIME, "ms/s in the database"),
                                        atMostMore(2, variant, HEAP, "MiB of heap")))
                                .toList())
                .onPostgresOnly();
    }

    /** An idle node's figures are too close to zero for a ratio. */
    private static Target atMostMore(double more, String variant, Metric metric, String unit) {
        return Target.ratio(
                "With %s, at most %s %s more".formatted(variant, Metric.format(more), unit),
                median("txqueue-" + variant, metric),
                median("txqueue", metric),
                (with, without) -> with <= without + more);
    }

    private String crowd() {
        return Metric.format(sizes.crowd());
    }

    private Entrant idling(Crowd crowd) {
        return Entrant.of(TXQUEUE, FEATURES, new Idle(sizes.idle(), crowd));
    }

    private static Entrant draining(Crowd crowd, Route route, int messages) {
        return Entrant.of(TXQUEUE, FEATURES, new CrowdedDrain(crowd, route, messages));
    }
}
