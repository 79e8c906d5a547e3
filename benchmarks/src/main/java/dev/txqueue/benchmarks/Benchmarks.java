package dev.txqueue.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import dev.txqueue.benchmarks.database.Server;
import dev.txqueue.benchmarks.node.Nodes;
import dev.txqueue.benchmarks.report.Report;
import dev.txqueue.benchmarks.result.Result;
import dev.txqueue.benchmarks.result.Score;
import dev.txqueue.benchmarks.workload.Workload;
import dev.txqueue.benchmarks.workload.Workloads;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** The command. It fails when a workload does not work, and never because of a timing. */
public final class Benchmarks {

    private final Options options;
    private final Report report;
    private final long start = System.nanoTime();

    private Benchmarks(Options options) throws IOException {
        this.options = options;
        report = new Report(options.output());
    }

    public static void main(String[] args) throws Exception {
        if (List.of(args).contains("--help")) {
            List<String> names = Workloads.all(Options.parse().sizes(), true).stream()
                    .map(Workload::name)
                    .toList();
            System.out.println(Options.help() + "\nWorkloads: " + String.join(", ", names));
            return;
        }
        try {
            Options options = Options.parse(args);
            List<Workload> workloads = Workloads.all(options.sizes(), options.onPostgres());
            options.check(workloads);
            System.exit(new Benchmarks(options).run(workloads) ? 0 : 1);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private boolean run(List<Workload> workloads) throws Exception {
        List<Workload> chosen = options.reportOnly()
                ? List.of()
                : workloads.stream().filter(options::includes).toList();
        List<String> failed = new ArrayList<>();
        // A failure leaves the server and the nodes in an unknown state, so the next workload gets new ones.
        for (Iterator<Workload> remaining = chosen.iterator(); remaining.hasNext(); ) {
            runUntilFailure(remaining).ifPresent(failed::add);
        }
        Path page = report.write(workloads);
        Files.readAllLines(page).stream()
                .skip(1)
                .takeWhile(line -> !line.startsWith("##"))
                .forEach(System.out::println);
        System.out.println("The full report is " + page.toAbsolutePath());
        failed.forEach(name -> System.err.println("FAILED: " + name));
        return failed.isEmpty();
    }

    /** Returns the name of the workload that failed. */
    private Optional<String> runUntilFailure(Iterator<Workload> workloads) throws Exception {
        try (Server server = Server.start(options.database());
                Nodes nodes = new Nodes(options.txQueueFlags())) {
            Referee referee = new Referee(options, server, nodes, this::progress);
            while (workloads.hasNext()) {
                Workload workload = workloads.next();
                progress(workload.title());
                try {
                    List<Score> scores = referee.run(workload);
                    if (!scores.isEmpty()) {
                        report.save(new Result(
                                workload.name(),
                                workload.title(),
                                conditions(server, workload),
                                !options.smoke(),
                                scores));
                    }
                } catch (RuntimeException e) {
                    e.printStackTrace();
                    return Optional.of(workload.name());
                }
            }
        }
        return Optional.empty();
    }

    private String conditions(Server server, Workload workload) {
        OperatingSystemMXBean machine = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        List<String> changes = new ArrayList<>(options.txQueueFlags());
        options.txQueueProperties().forEach((name, value) -> changes.add(name + "=" + value));
        return ("%s. %s on %s, %s cores, %s GiB. Java %s. %s. " + "Warm-up: %s s a JVM, %s s a workload. Rounds: %s.%s")
                .formatted(
                        LocalDate.now(ZoneOffset.UTC),
                        machine.getName(),
                        machine.getArch(),
                        machine.getAvailableProcessors(),
                        Math.round(machine.getTotalMemorySize() / (double) (1 << 30)),
                        System.getProperty("java.version"),
                        server.describe(),
                        options.sizes().warmUp().toSeconds(),
                        options.sizes().rewarm().toSeconds(),
                        workload.rounds(),
                        changes.isEmpty() ? "" : " TxQueue ran with `" + String.join(" ", changes) + "`.");
    }

    private void progress(String line) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
        System.out.printf("[%02d:%02d] %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), line);
    }
}
