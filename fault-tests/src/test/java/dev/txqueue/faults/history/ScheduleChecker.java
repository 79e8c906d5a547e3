package dev.txqueue.faults.history;

import dev.txqueue.faults.history.History.Round;
import dev.txqueue.faults.history.History.Tick;
import dev.txqueue.faults.history.Violation.Rule;
import dev.txqueue.faults.node.Ticks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Holds the runs of the schedules against guarantee 15. */
final class ScheduleChecker {

    private final History history;
    private final List<Violation> violations = new ArrayList<>();

    private ScheduleChecker(History history) {
        this.history = history;
    }

    static List<Violation> check(History history) {
        ScheduleChecker checker = new ScheduleChecker(history);
        history.ticks().stream()
                .collect(Collectors.groupingBy(Tick::schedule))
                .values()
                .forEach(checker::checkSchedule);
        history.rounds().forEach(checker::checkRecovery);
        return checker.violations;
    }

    private void checkSchedule(List<Tick> runs) {
        runs.stream().collect(Collectors.groupingBy(Tick::dueAt)).values().forEach(this::checkTick);
        // Only a run that committed surely held its lease throughout.
        List<Tick> committed = runs.stream()
                .filter(this::committed)
                .sorted(Comparator.comparingLong(Tick::startedAt))
                .toList();
        for (int i = 1; i < committed.size(); i++) {
            Tick run = committed.get(i);
            if (run.startedAt() < committed.get(i - 1).finishedAt()) {
                violations.add(Rule.TICKS_NEITHER_OVERLAP_NOR_PILE_UP.brokenBy(
                        "%s ran at the same time as %s", run, committed.get(i - 1)));
            }
            if (i > 1 && run.dueAt() < committed.get(i - 2).startedAt()) {
                violations.add(Rule.TICKS_NEITHER_OVERLAP_NOR_PILE_UP.brokenBy(
                        "%s is the second to catch up after %s", run, committed.get(i - 2)));
            }
        }
    }

    private void checkTick(List<Tick> runs) {
        if (runs.stream().map(Tick::id).distinct().count() > 1
                || runs.stream().filter(this::committed).count() > 1) {
            violations.add(Rule.ONE_MESSAGE_PER_TICK.brokenBy("one tick had the runs %s", runs));
        }
    }

    /** Asks for a new tick, since an old one that is retried for ever would also run. */
    private void checkRecovery(Round round) {
        Set<String> stopped = new TreeSet<>(Ticks.SCHEDULES);
        history.ticks().stream()
                .filter(run -> run.dueAt() >= round.healedAt() && run.startedAt() <= round.endedAt())
                .forEach(run -> stopped.remove(run.schedule()));
        stopped.forEach(schedule -> violations.add(
                Rule.SCHEDULES_GO_ON.brokenBy("after %s, '%s' had no new tick", round.faults(), schedule)));
    }

    private boolean committed(Tick run) {
        return history.tickEffects().contains(run.startedAt());
    }
}
