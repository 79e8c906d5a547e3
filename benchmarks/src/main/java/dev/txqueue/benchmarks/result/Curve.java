package dev.txqueue.benchmarks.result;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A count that grows over time, read between its samples along straight lines. */
public final class Curve {

    private final List<Sample> samples = new ArrayList<>();

    public void add(double seconds, long count) {
        samples.add(new Sample(seconds, count));
    }

    /** The rate in each tenth of the way from 0 to the last count. */
    public List<Double> ratesByTenth() {
        double tenth = samples.get(samples.size() - 1).count() / 10.0;
        return IntStream.range(0, 10)
                .mapToObj(i -> tenth / (timeOf((i + 1) * tenth) - timeOf(i * tenth)))
                .toList();
    }

    /** When the count was reached. The curve starts at a count of 0 at 0 seconds. */
    public double timeOf(double count) {
        Sample before = new Sample(0, 0);
        for (Sample after : samples) {
            if (after.count() >= count && after.count() > before.count()) {
                double share = (count - before.count()) / (after.count() - before.count());
                return before.seconds() + share * (after.seconds() - before.seconds());
            }
            before = after;
        }
        return before.seconds();
    }

    private record Sample(double seconds, long count) {}
}
