package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.DBOS;
import static dev.txqueue.benchmarks.contender.Library.QUARTZ;
import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.contender.Listener.EMPTY;
import static dev.txqueue.benchmarks.contender.Listener.FEATURES;
import static dev.txqueue.benchmarks.result.Metric.FIRST_HUNDRED;
import static dev.txqueue.benchmarks.result.Metric.LAST_HUNDRED;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.result.Metric.RUNS;
import static dev.txqueue.benchmarks.workload.Target.atLeast;
import static dev.txqueue.benchmarks.workload.Target.atMost;
import static dev.txqueue.benchmarks.workload.Target.median;
import static dev.txqueue.benchmarks.workload.Target.shareOfPlain;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.CallAll;
import dev.txqueue.benchmarks.scenario.Drain;
import dev.txqueue.benchmarks.scenario.DueSchedules;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Flood;
import dev.txqueue.benchmarks.scenario.LongJobs;
import dev.txqueue.benchmarks.scenario.Loop;
import dev.txqueue.benchmarks.scenario.Send;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Schedules and workflows at work. */
record JobWorkloads(Sizes sizes) {

    private static final int STARTERS = 16;
    private static final int LONG_JOBS = 32;

    Workload schedules() {
        DueSchedules due = new DueSchedules(sizes.crowd() / 100);
        return new Workload(
                        "schedules",
                        Metric.format(due.count()) + " schedules due at once",
                        sizes.rounds(),
                        List.of(RUNS),
                        List.of(
                                Entrant.of(TXQUEUE, EMPTY, due),
                                Entrant.of(QUARTZ, EMPTY, due).noting("clustered")),
                        List.of(atLeast(20, median("txqueue", RUNS), median("quartz", RUNS), "20 times Quartz")))
                .onPostgresOnly();
    }

    Workload workflows() {
        Flood flood = new Flood(Route.to(Queues.STEPS), STARTERS, RUNS);
        return new Workload(
                "workflows",
                "Workflows of three empty steps, started on " + STARTERS + " threads",
                sizes.rounds(),
                List.of(RUNS),
                List.of(
                        Entrant.of(TXQUEUE, FEATURES, flood)
                                .with(Map.of(
                                        "txqueue.queues." + Queues.STEPS + ".concurrency", Integer.toString(STARTERS)))
                                .noting("concurrency " + STARTERS),
                        Entrant.of(DBOS, EMPTY, flood).noting("called directly")),
                List.of(atLeast(3, median("txqueue", RUNS), median("dbos", RUNS), "3 times DBOS")));
    }

    Workload callAll() {
        int calls = sizes.crowd() / 10;
        return new Workload(
                "call-all",
                "One workflow's " + Metric.format(calls) + " empty calls",
                sizes.rounds(),
                List.of(RATE),
                List.of(
                        Entrant.of(TXQUEUE, EMPTY, new Drain(Route.PLAIN, calls))
                                .noting("plain drain"),
                        Entrant.of(TXQUEUE, FEATURES, new CallAll(calls)).as("calls", "callAll")),
                List.of(shareOfPlain(0.5, "calls", RATE, "Half the plain drain, in the same heap")));
    }

    Workload journal() {
        List<String> calls = List.of(Queues.LOG, Queues.PROGRESS, Queues.CHECKPOINT);
        Entrant sends =
                Entrant.of(TXQUEUE, Listener.NONE, new Send(Route.PLAIN)).noting("plain sends, a commit each");
        return new Workload(
                "journal",
                "Log lines, progress and checkpoints from " + LONG_JOBS + " handlers",
                sizes.rounds(),
                List.of(Metric.CALLS),
                Stream.concat(Stream.of(sends), calls.stream().map(this::calling))
                        .toList(),
                calls.stream()
                        .map(call -> shareOfPlain(
                                5, call, Metric.CALLS, "With " + call + ", 5 times a commit for each call"))
                        .toList());
    }

    private Entrant calling(String queue) {
        return Entrant.of(TXQUEUE, FEATURES, new LongJobs(queue, LONG_JOBS, sizes.crowd() / 2_000))
                .with(Map.of("txqueue.queues." + queue + ".concurrency", Integer.toString(LONG_JOBS)))
                .as(queue, queue);
    }

    Workload loop() {

        int steps = Math.max(200, Math.min(10_000, sizes.crowd() / 10_000 * 100));
        return new Workload(
                "loop",
                "A loop of " + Metric.format(steps) + " steps, with a sleep after every hundredth",
                sizes.rounds(),
                List.of(LAST_HUNDRED, FIRST_HUNDRED),
                List.of(Entrant.of(TXQUEUE, FEATURES, new Loop(steps))),
                List.of(atMost(
                        3,
                        median("txqueue", LAST_HUNDRED),
                        median("txqueue", FIRST_HUNDRED),
                        "The last hundred within 3 times the first")));
    }
}
