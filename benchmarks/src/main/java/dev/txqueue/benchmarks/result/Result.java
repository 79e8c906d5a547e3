package dev.txqueue.benchmarks.result;

import java.util.List;
import java.util.Optional;

/**
 * One run of a workload, as it is saved.
 *
 * @param conditions the machine, software and settings, in words
 * @param judged false for a smoke run, whose timings mean nothing
 */
public record Result(String workload, String title, String conditions, boolean judged, List<Score> scores) {

    public Optional<Score> score(String id) {
        return scores.stream().filter(score -> score.id().equals(id)).findAny();
    }
}
