package dev.txqueue.benchmarks.workload;

import dev.txqueue.benchmarks.result.Metric;
import java.util.List;

/**
 * Contenders that take turns at the same work.
 *
 * @param metrics the table's columns, of which the first is charted
 */
public record Workload(
        String name, String title, int rounds, List<Metric> metrics, List<Entrant> entrants, List<Target> targets) {}
