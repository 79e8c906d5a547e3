package dev.txqueue.benchmarks;

import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.workload.Sizes;
import dev.txqueue.benchmarks.workload.Workload;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.NestedExceptionUtils;

/** The command line. */
record Options(
        List<String> workloads,
        List<String> contenders,
        String database,
        Path output,
        boolean smoke,
        boolean reportOnly,
        List<String> txQueueFlags,
        Map<String, String> txQueueProperties,
        Sizes sizes) {

    private static final String PROPERTY = "set.";

    private static final List<Option> ALL = List.of(
            new Option("workloads", "", "the workloads to run, with commas between; all by default"),
            new Option(
                    "contenders",
                    "",
                    "libraries (txqueue) or their variants (txqueue-batch, txqueue-plain); all by default"),
            new Option("smoke", "false", "run briefly and judge no timing"),
            new Option("report-only", "false", "run nothing, and write the report from the saved results"),
            new Option("output", "", "where results go; benchmarks/target/results/DATABASE by default"),
            new Option("database", "postgresql", "the server to start: postgresql, or the installed mariadb"),
            new Option("txqueue-jvm", "", "more flags for TxQueue's JVMs, such as a profiler's, with spaces between"),
            new Option("warm-up", "30s", "0s", "timed work that each JVM does before any of it counts"),
            new Option("rewarm", "12s", "0s", "timed work that a warm JVM does first on each further workload"),
            new Option("rounds", "3", "1", "rounds for each contender"),
            new Option(
                    "retakes", "2", "0", "how often a round is played again while the host takes over 3% of the time"),
            new Option("round", "4s", "300ms", "the length of a round"),
            new Option("idle", "20s", "1s", "how long idle statements are counted"),
            new Option("snapshot-messages", "1000000", "5000", "messages drained with a snapshot held open"),
            new Option("backlog", "10000000", "50000", "the deep backlog; the shallow one is a hundredth of it"),
            new Option(
                    "crowd",
                    "1000000",
                    "10000",
                    "the schedules, workflows or messages that wait; other counts are shares of it"),
            new Option("live", "10m", "1s", "the live run with a snapshot held open"),
            new Option("live-baseline", "2m", "1s", "the live run without it"),
            new Option("live-rate", "1000", "200", "messages a second in the live runs"));

    static Options parse(String... args) {
        Map<String, String> values = new HashMap<>();
        Map<String, String> properties = new LinkedHashMap<>();
        for (String arg : args) {
            String[] pair = arg.replaceFirst("^--", "").split("=", 2);
            String value = pair.length == 2 ? pair[1] : "true";
            if (pair[0].startsWith(PROPERTY)) {
                properties.put(pair[0].substring(PROPERTY.length()), value);
            } else if (ALL.stream().anyMatch(option -> option.name().equals(pair[0]))) {
                values.put(pair[0], value);
            } else {
                throw new IllegalArgumentException("Unknown option '" + arg + "'. Options are written --name=value");
            }
        }
        boolean smoke = Boolean.parseBoolean(values.get("smoke"));
        ALL.forEach(option -> values.putIfAbsent(option.name(), smoke ? option.smoke() : option.standard()));
        String database = values.getOrDefault("database", "");
        String output = values.getOrDefault("output", "");
        return new Options(
                split(values.getOrDefault("workloads", ""), ","),
                split(values.getOrDefault("contenders", ""), ","),
                database,
                output.isEmpty()
                        ? Path.of("benchmarks", "target", smoke ? "smoke" : "results", database)
                        : Path.of(output),
                smoke,
                Boolean.parseBoolean(values.get("report-only")),
                split(values.getOrDefault("txqueue-jvm", ""), "\\s"),
                properties,
                sizes(values));
    }

    private static Sizes sizes(Map<String, String> values) {
        try {
            return new Binder(new MapConfigurationPropertySource(values))
                    .bind("", Sizes.class)
                    .get();
        } catch (BindException e) {
            String where = e.getName().isEmpty() ? "" : "Bad value for --" + e.getName() + ". ";
            throw new IllegalArgumentException(
                    where + NestedExceptionUtils.getMostSpecificCause(e).getMessage(), e);
        }
    }

    static String help() {
        StringBuilder help = new StringBuilder("Usage: benchmarks/run [--name=value]...\n\n");
        for (Option option : ALL) {
            String value = option.standard().equals("false") ? "" : "=" + option.standard();
            help.append("  --%-28s%s%n".formatted(option.name() + value, option.description()));
        }
        return help + "  --%-28s%s%n".formatted(PROPERTY + "PROPERTY=", "a Spring Boot property for TxQueue's nodes");
    }

    boolean includes(Workload workload) {
        return (workloads.isEmpty() || workloads.contains(workload.name())) && runsOnDatabase(workload);
    }

    private boolean runsOnDatabase(Workload workload) {
        return !workload.postgresOnly() || onPostgres();
    }

    boolean onPostgres() {
        return database.equals("postgresql");
    }

    boolean includes(Entrant entrant) {
        return contenders.isEmpty()
                || contenders.contains(nameOf(entrant))
                || contenders.contains(entrant.library().id());
    }

    /** A library's own id stands for all its variants. */
    private static String nameOf(Entrant entrant) {
        return entrant.id().equals(entrant.library().id()) ? entrant.id() + "-plain" : entrant.id();
    }

    /** Refuses a workload or contender that does not exist. */
    void check(List<Workload> known) {
        check(
                "workload",
                workloads,
                known.stream().filter(this::runsOnDatabase).map(Workload::name).toList());
        check(
                "contender",
                contenders,
                known.stream()
                        .flatMap(workload -> workload.entrants().stream())
                        .flatMap(entrant -> Stream.of(entrant.library().id(), nameOf(entrant)))
                        .distinct()
                        .toList());
    }

    private static void check(String kind, List<String> asked, List<String> known) {
        for (String name : asked) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "Unknown " + kind + " '" + name + "'. There are " + String.join(", ", known));
            }
        }
    }

    private static List<String> split(String text, String separator) {
        return Arrays.stream(text.split(separator))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
    }

    private record Option(String name, String standard, String smoke, String description) {

        Option(String name, String standard, String description) {
            this(name, standard, standard, description);
        }
    }
}
