package dev.txqueue.benchmarks.result;

import dev.txqueue.benchmarks.contender.Library;
import java.util.List;
import java.util.stream.IntStream;

/** All of one contender's rounds in a workload. */
public record Score(String id, String label, Library library, List<Round> rounds) {

    public double[] values(Metric metric) {
        return rounds.stream().mapToDouble(round -> round.value(metric)).toArray();
    }

    public double median(Metric metric) {
        return Statistics.median(values(metric));
    }

    public List<Double> medianTenths() {
        return IntStream.range(0, rounds.get(0).tenths().size())
                .mapToObj(i -> Statistics.median(rounds.stream()
                        .mapToDouble(round -> round.tenths().get(i))
                        .toArray()))
                .toList();
    }
}
