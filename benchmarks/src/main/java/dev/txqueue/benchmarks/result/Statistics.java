package dev.txqueue.benchmarks.result;

import java.util.Arrays;

public final class Statistics {

    private Statistics() {}

    public static double median(double... values) {
        double[] sorted = sorted(values);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** By nearest rank, so the result is always a value that was seen. */
    public static double percentile(int percent, double... values) {
        double[] sorted = sorted(values);
        long rank = ((long) percent * sorted.length + 99) / 100;
        return sorted[(int) Math.max(0, rank - 1)];
    }

    private static double[] sorted(double[] values) {
        if (values.length == 0) {
            throw new IllegalArgumentException("There are no values");
        }
        return Arrays.stream(values).sorted().toArray();
    }
}
