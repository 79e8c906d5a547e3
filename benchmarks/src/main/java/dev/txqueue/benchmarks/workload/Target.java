package dev.txqueue.benchmarks.workload;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Result;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A figure that a workload's medians should reach. */
public record Target(String text, Function<Result, Optional<Verdict>> check) {

    /** Empty when the run left out a contender that the target names. */
    public Optional<Verdict> judge(Result result) {
        return check.apply(result);
    }

    static Target atLeast(double times, Figure ours, Figure theirs, String text) {
        return ratio(text, ours, theirs, (a, b) -> a >= times * b);
    }

    /** Compares a variant of TxQueue with the plain entrant of the same workload. */
    static Target shareOfPlain(double share, String variant, Metric metric, String text) {
        return atLeast(share, median("txqueue-" + variant, metric), median("txqueue", metric), text);
    }

    static Target atMost(double times, Figure ours, Figure theirs, String text) {
        return ratio(text, ours, theirs, (a, b) -> a <= times * b);
    }

    static Target ratio(String text, Figure ours, Figure theirs, BiPredicate<Double, Double> holds) {
        return new Target(
                text,
                result -> ours.read(result)
                        .flatMap(a -> theirs.read(result)
                                .map(b -> new Verdict(
                                        "%s against %s (%s): %s times"
                                                .formatted(
                                                        Metric.format(a.value()),
                                                        Metric.format(b.value()),
                                                        b.label(),
                                                        Metric.format(a.value() / b.value())),
                                        holds.test(a.value(), b.value())))));
    }

    static Target value(String text, Figure ours, Predicate<Double> holds) {
        return new Target(
                text,
                result -> ours.read(result).map(a -> new Verdict(Metric.format(a.value()), holds.test(a.value()))));
    }

    static Figure median(String id, Metric metric) {
        return result -> result.score(id).map(score -> new Reading(score.label(), score.median(metric)));
    }

    static Figure highestPeer(Metric metric) {
        return highest(metric, Library::isPeer);
    }

    static Figure highest(Metric metric, Predicate<Library> among) {
        return result -> readings(result, metric, among).max(Comparator.comparingDouble(Reading::value));
    }

    static Figure lowestPeer(Metric metric) {
        return result -> readings(result, metric, Library::isPeer).min(Comparator.comparingDouble(Reading::value));
    }

    private static Stream<Reading> readings(Result result, Metric metric, Predicate<Library> among) {
        return result.scores().stream()
                .filter(score -> among.test(score.library()))
                .map(score -> new Reading(score.label(), score.median(metric)));
    }

    public record Verdict(String measured, boolean held) {}

    interface Figure {
        Optional<Reading> read(Result result);
    }

    record Reading(String label, double value) {}
}
