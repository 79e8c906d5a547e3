package dev.txqueue.benchmarks;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.database.Server;
import dev.txqueue.benchmarks.database.SlowLink;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.node.NodeProcess;
import dev.txqueue.benchmarks.node.Nodes;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import dev.txqueue.benchmarks.result.Score;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Scenario;
import dev.txqueue.benchmarks.scenario.Stage;
import dev.txqueue.benchmarks.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Runs one workload: warms every contender, then gives each its rounds in turn. */
final class Referee {

    private static final Duration SHORTEST_WARM_UP_ROUND = Duration.ofSeconds(1);
    private static final Duration LONGEST_WARM_UP_ROUND = Duration.ofSeconds(8);

    /** The steal, in percent, up to which a round stands. */
    private static final double CALM = 3;

    private final Options options;
    private final Server server;
    private final Nodes nodes;
    private final Consumer<String> progress;

    Referee(Options options, Server server, Nodes nodes, Consumer<String> progress) {
        this.options = options;
        this.server = server;
        this.nodes = nodes;
        this.progress = progress;
    }

    List<Score> run(Workload workload) throws IOException, InterruptedException {
        List<Entrant> entrants = workload.entrants().stream()
                .filter(entrant -> options.includes(entrant) && server.supports(entrant.library()))
                .filter(entrant -> nodes.canRun(entrant.library()))
                .map(entrant ->
                        entrant.library() == Library.TXQUEUE ? entrant.with(options.txQueueProperties()) : entrant)
                .toList();
        for (Entrant entrant : entrants) {
            warmUp(workload, entrant);
        }
        List<Score> scores = entrants.stream()
                .map(entrant -> new Score(entrant.id(), entrant.label(), entrant.library(), new ArrayList<>()))
                .toList();
        for (int number = 1; number <= workload.rounds(); number++) {
            for (int turn = 0; turn < entrants.size(); turn++) {
                // Every other round goes backwards, so that drift in the machine favours no one.
                int i = number % 2 == 1 ? turn : entrants.size() - 1 - turn;
                scores.get(i).rounds().add(calmest(workload, number, entrants.get(i)));
            }
        }
        entrants.forEach(entrant -> entrant.scenario().finish());
        return scores;
    }

    /** Plays a round again if the machine's host disturbed it. Only the steal chooses among them, never the result. */
    private Round calmest(Workload workload, int number, Entrant entrant) throws IOException, InterruptedException {
        List<Round> takes = new ArrayList<>();
        Round round;
        do {
            round = play(entrant, entrant.scenario(), options.sizes().round());
            show(workload, takes.isEmpty() ? "round " + number + "/" + workload.rounds() : "retake", entrant, round);
            takes.add(round);
        } while (round.value(Metric.STEAL) > CALM
                && takes.size() <= options.sizes().retakes());
        return Collections.min(takes, Comparator.comparingDouble(take -> take.value(Metric.STEAL)));
    }

    private void warmUp(Workload workload, Entrant entrant) throws IOException, InterruptedException {
        Optional<Scenario> scenario = entrant.scenario().warmUp();
        Duration leastWorked = Collections.min(
                processes(entrant).stream().map(NodeProcess::worked).toList());
        Duration owed = Collections.max(
                List.of(options.sizes().rewarm(), options.sizes().warmUp().minus(leastWorked)));
        while (scenario.isPresent() && owed.compareTo(Duration.ZERO) > 0) {
            Duration length = Collections.max(
                    List.of(SHORTEST_WARM_UP_ROUND, Collections.min(List.of(owed, LONGEST_WARM_UP_ROUND))));
            Round round = play(entrant, scenario.get(), length);
            owed = owed.minus(round.timed());
            show(workload, "warm-up", entrant, round);
        }
    }

    private Round play(Entrant entrant, Scenario scenario, Duration length) throws IOException, InterruptedException {
        List<NodeProcess> processes = processes(entrant);
        List<Node> cast = processes.stream().map(NodeProcess::node).toList();
        Ticks before = Ticks.now();
        Round round;
        if (entrant.addedRoundTrip().isZero()) {
            round = scenario.run(new Stage(entrant, cast, server, Function.identity()), length);
        } else {
            try (SlowLink link = new SlowLink(server.port(), entrant.addedRoundTrip())) {
                round = scenario.run(new Stage(entrant, cast, server, link::route), length);
            }
        }
        processes.forEach(process -> process.addWork(round.timed()));
        return round.with(Metric.STEAL, Ticks.now().percentStolenSince(before));
    }

    private List<NodeProcess> processes(Entrant entrant) {
        return nodes.of(entrant.library(), entrant.nodes());
    }

    private void show(Workload workload, String step, Entrant entrant, Round round) {
        String figures = workload.columns().stream()
                .filter(round.values()::containsKey)
                .map(metric -> metric.heading() + " " + Metric.format(round.value(metric)))
                .collect(Collectors.joining("; "));
        progress.accept("%-14s %-9s %-22s %s".formatted(workload.name(), step, entrant.id(), figures));
    }
}
