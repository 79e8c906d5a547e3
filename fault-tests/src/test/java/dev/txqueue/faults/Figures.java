package dev.txqueue.faults;

import dev.txqueue.faults.history.History;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.history.History.Start;
import dev.txqueue.faults.node.Lane;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a run amounted to. */
record Figures(History history, int redriven, int violations, Duration duration) {

    void print() {
        Map<Boolean, List<Send>> sends = history.sends().stream()
                .collect(Collectors.partitioningBy(
                        send -> history.ledger().contains(send.order().first())));
        List<Send> committed = sends.get(true);
        line("messages committed", messages(committed.stream()));
        committed.stream()
                .collect(Collectors.groupingBy(send -> send.order().lane(), TreeMap::new, Collectors.toList()))
                .forEach((lane, its) -> line("  " + lane.queue(), messages(its.stream())));
        line(
                "committed unknown to the sender",
                messages(committed.stream().filter(send -> send.confirmedAt() == History.NEVER)));
        line("messages not committed", messages(sends.get(false).stream()));
        tally("faults", history.rounds().stream().flatMap(round -> round.faults().stream()));
        Set<Integer> workflows = committed.stream()
                .map(Send::order)
                .filter(order -> order.lane() == Lane.WORKFLOW)
                .flatMap(order -> order.messages().boxed())
                .collect(Collectors.toSet());
        Map<Boolean, List<Integer>> starts =
                history.starts().stream().map(Start::message).collect(Collectors.partitioningBy(workflows::contains));
        line(
                "repeat deliveries",
                starts.get(false).size() - Set.copyOf(starts.get(false)).size());
        line("transactional effects", history.effects().size());
        line("runs of schedules", history.tickEffects().size());
        line("runs of workflows", starts.get(true).size());
        line("effects of steps, signals and calls", history.stepEffects().size());
        tally(
                "rows left",
                history.leftovers().stream().map(row -> row.reason() == null ? "not dead" : "" + row.reason()));
        line("sound messages redriven", redriven);
        line("longest recovery (ms)", longestRecovery().toMillis());
        line("duration (s)", duration.toSeconds());
        line("violations", violations);
    }

    private Duration longestRecovery() {
        return Duration.ofNanos(history.rounds().stream()
                .mapToLong(round -> round.endedAt() - round.healedAt())
                .max()
                .orElse(0));
    }

    private static int messages(Stream<Send> sends) {
        return sends.mapToInt(send -> send.order().count()).sum();
    }

    private static void tally(String label, Stream<String> names) {
        Map<String, Long> counts =
                names.collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting()));
        line(label, counts.values().stream().mapToLong(Long::longValue).sum());
        counts.forEach((name, count) -> line("  " + name, count));
    }

    private static void line(String label, long value) {
        System.out.printf("%-38s%,10d%n", label, value);
    }
}
