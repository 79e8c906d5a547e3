package dev.txqueue.benchmarks.workload;

import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.Entrant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Contenders that take turns at the same work.
 *
 * @param metrics what its scenarios measure, of which the first is charted
 */
public record Workload(
        String name,
        String title,
        int rounds,
        List<Metric> metrics,
        List<Entrant> entrants,
        List<Target> targets,
        boolean postgresOnly) {

    Workload(
            String name, String title, int rounds, List<Metric> metrics, List<Entrant> entrants, List<Target> targets) {
        this(name, title, rounds, metrics, entrants, targets, false);
    }

    /** For a workload that reads or fills TxQueue's tables with SQL of its own. */
    Workload onPostgresOnly() {
        return new Workload(name, title, rounds, metrics, entrants, targets, true);
    }

    public List<Metric> columns() {
        return Stream.concat(metrics.stream(), Stream.of(Metric.STEAL)).toList();
    }
}
