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
        String name, String title, int rounds, List<Metric> metrics, List<Entrant> entrants, List<Target> targets) {

    public List<Metric> columns() {
        return Stream.concat(metrics.stream(), Stream.of(Metric.STEAL)).toList();
    }
}
