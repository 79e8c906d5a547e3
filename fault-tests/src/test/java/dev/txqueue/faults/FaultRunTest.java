package dev.txqueue.faults;

import static org.assertj.core.api.Assertions.fail;

import dev.txqueue.faults.FaultRun.Plan;
import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.history.Checker;
import dev.txqueue.faults.history.History;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.history.History.Start;
import dev.txqueue.faults.history.Violation;
import dev.txqueue.faults.postgres.ReplicatedPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FaultRunTest {

    private final Plan plan = new Plan(
            Long.getLong("faults.seed", new Random().nextInt(1_000_000)),
            Integer.getInteger("faults.count", 0),
            Integer.getInteger("faults.messages", 0),
            Integer.getInteger("faults.rate", 1000));

    @Test
    void theGuaranteesHoldUnderEveryFault(@TempDir Path data) {
        Path logs = Cluster.logDirectory("run");
        String context = "-Dfaults.seed=" + plan.seed() + " (logs are in " + logs + ")";
        System.out.println("Fault run with " + context);
        List<Violation> violations;
        try (ReplicatedPostgres postgres = new ReplicatedPostgres(data, logs.resolve("postgres.log"));
                FaultRun run = new FaultRun(logs, postgres.database(), postgres.faults())) {
            History history = run.run(plan);
            report(history, run.redriven());
            violations = Checker.check(history);
        } catch (Exception e) {
            throw new AssertionError("The fault run broke down with " + context, e);
        }
        if (!violations.isEmpty()) {
            fail("Guarantees were broken with " + context + Violation.summary(violations));
        }
    }

    private static void report(History history, int redriven) {
        Map<Boolean, List<Send>> sends = history.sends().stream()
                .collect(Collectors.partitioningBy(
                        send -> history.ledger().contains(send.order().first())));
        List<Send> committed = sends.get(true);
        long started =
                history.starts().stream().mapToInt(Start::message).distinct().count();
        List<String> faults = history.rounds().stream()
                .flatMap(round -> round.faults().stream())
                .toList();
        line("faults", faults.size() + " " + tally(faults.stream()));
        line("messages committed", messages(committed.stream()));
        line(
                "  by lane",
                committed.stream()
                        .collect(Collectors.groupingBy(
                                send -> send.order().lane(),
                                TreeMap::new,
                                Collectors.summingInt(send -> send.order().count()))));
        line("  unknown to their sender", messages(committed.stream().filter(s -> s.confirmedAt() == History.NEVER)));
        line("messages not committed", messages(sends.get(false).stream()));
        line("repeat deliveries", history.starts().size() - started);
        line("transactional effects", history.effects().size());
        line("rows left, by reason", tally(history.leftovers().stream().map(row -> String.valueOf(row.reason()))));
        line("sound messages redriven", redriven);
        line(
                "longest recovery",
                Duration.ofNanos(history.rounds().stream()
                                        .mapToLong(round -> round.endedAt() - round.healedAt())
                                        .max()
                                        .orElse(0))
                                .toMillis()
                        + " ms");
    }

    private static int messages(Stream<Send> sends) {
        return sends.mapToInt(send -> send.order().count()).sum();
    }

    private static Map<String, Long> tally(Stream<String> names) {
        return names.collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting()));
    }

    private static void line(String label, Object value) {
        System.out.printf("%-28s%s%n", label, value);
    }
}
