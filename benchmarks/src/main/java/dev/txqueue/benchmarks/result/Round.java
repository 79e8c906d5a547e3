package dev.txqueue.benchmarks.result;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One contender's turn at a workload.
 *
 * @param timed how long the measured part took
 * @param tenths the workload's main metric in each tenth of a long round, or nothing
 */
public record Round(Duration timed, Map<Metric, Double> values, List<Double> tenths) {

    /** A round that measures one rate. */
    public static Round of(Metric rate, long count, long micros) {
        return new Round(Duration.ofNanos(micros * 1_000), Map.of(rate, count * 1e6 / micros), List.of());
    }

    public double value(Metric metric) {
        return Objects.requireNonNull(values.get(metric), () -> metric + " was not measured");
    }

    public Round with(Metric metric, double value) {
        Map<Metric, Double> more = new HashMap<>(values);
        more.put(metric, value);
        return new Round(timed, more, tenths);
    }
}
