package dev.txqueue.faults.history;

import static dev.txqueue.faults.history.History.NEVER;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.faults.history.History.Round;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.history.Violation.Rule;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Lane;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Holds a history against the guarantees. */
public final class Checker {

    public static final int CRASHES_ALLOWED = 5;

    private final History history;
    private final Map<Integer, Trace> traces;
    private final List<Violation> violations = new ArrayList<>();

    private Checker(History history) {
        this.history = history;
        this.traces = Trace.of(history);
    }

    public static List<Violation> check(History history) {
        Checker checker = new Checker(history);
        checker.traces.values().forEach(checker::checkMessage);
        checker.committedByKey(Lane::ordered).forEach(checker::checkKey);
        checker.committedByKey(Lane.DEBOUNCED::equals).forEach(checker::checkDebounceKey);
        checker.violations.addAll(ScheduleChecker.check(history));
        checker.violations.addAll(WorkflowChecker.check(history));
        history.rounds().forEach(checker::checkRecovery);
        history.mishaps().forEach(mishap -> checker.report(Rule.WORK_RESUMES_UNAIDED, "%s", mishap));
        return checker.violations;
    }

    private Collection<List<Send>> committedByKey(Predicate<Lane> lanes) {
        return history.sends().stream()
                .filter(send -> lanes.test(send.order().lane()) && first(send).committed)
                .collect(Collectors.groupingBy(
                        send -> List.of(send.order().lane(), send.order().key())))
                .values();
    }

    private void checkMessage(Trace trace) {
        if (!trace.committed) {
            if (trace.starts > 0 || trace.leftOver) {
                report(Rule.NO_ROLLED_BACK_MESSAGE_IS_DELIVERED, "%s exists, but its send did not commit", trace);
            }
            return;
        }
        if (trace.replaced()) {
            return;
        }
        if (trace.doneAt == NEVER && !trace.leftOver) {
            report(Rule.NO_COMMITTED_MESSAGE_IS_LOST, "%s is gone, but no delivery of it succeeded", trace);
        }
        if (trace.lane().transactional() && trace.effects != (trace.leftOver ? 0 : 1)) {
            String where = trace.leftOver ? "is still in its queue" : "was acknowledged";
            report(Rule.EFFECTS_HAPPEN_EXACTLY_ONCE, "%s %s, with %d effects", trace, where, trace.effects);
        }
        // Between two redeliveries, the start times do not tell which had the later lease.
        if (trace.effectOfFirstLease && trace.redeliveredSinceEffectStarted) {
            report(Rule.ONLY_THE_HOLDER_COMMITS, "the first delivery of %s committed, yet another followed it", trace);
        }
        if (trace.lane() == Lane.AT_MOST_ONCE && trace.starts > 1) {
            report(Rule.AT_MOST_ONCE_NEVER_STARTS_TWICE, "%s started %d times", trace, trace.starts);
        }
        if (trace.send.order().behaviour() == Behaviour.HALT_THE_JVM && trace.starts > CRASHES_ALLOWED) {
            report(Rule.POISON_IS_CONTAINED, "%s halted %d JVMs", trace, trace.starts);
        }
        if (trace.leftOver && !deservesItsDeadLetter(trace)) {
            String state = trace.deadFor == null ? "is still waiting" : "is a dead letter for " + trace.deadFor;
            report(Rule.NOTHING_IS_STRANDED, "%s %s, after %d starts", trace, state, trace.starts);
        }
    }

    private static boolean deservesItsDeadLetter(Trace trace) {
        Behaviour behaviour = trace.send.order().behaviour();
        if (trace.lane() == Lane.AT_MOST_ONCE) {
            return trace.deadFor == Reason.OUTCOME_UNKNOWN
                    || (trace.deadFor == Reason.RETRIES_EXHAUSTED && trace.starts > 0 && trace.doneAt == NEVER);
        }
        return behaviour == Behaviour.HALT_THE_JVM && trace.deadFor == Reason.CRASHED;
    }

    private void checkKey(List<Send> sends) {
        for (Send send : sends) {
            send.order().messages().skip(1).forEach(next -> checkOrder(traces.get(next - 1), traces.get(next)));
            for (Send later : sends) {
                if (send.confirmedAt() < later.sentAt()) {
                    checkOrder(last(send), first(later));
                }
            }
        }
        checkOneAtATime(Rule.ORDER_PER_KEY_HOLDS, applied(sends));
    }

    private void checkDebounceKey(List<Send> sends) {
        List<Trace> applied = applied(sends);
        checkOneAtATime(Rule.ONE_RUN_OF_A_DEBOUNCE_KEY_AT_A_TIME, applied);
        for (Send send : sends) {
            long notCommittedAt =
                    history.commitsAskedAt().getOrDefault(send.order().first(), send.sentAt());
            if (applied.stream()
                    .noneMatch(run -> run.effectStartedAt > notCommittedAt && run.send.confirmedAt() > send.sentAt())) {
                report(Rule.THE_LAST_WORD_RUNS, "neither %s nor a later one ran after its commit", last(send));
            }
            send.order()
                    .messages()
                    .mapToObj(traces::get)
                    .filter(trace -> trace.starts > 0 && trace.message != last(send).message)
                    .forEach(trace ->
                            report(Rule.THE_LAST_WORD_RUNS, "%s ran, though its transaction replaced it", trace));
        }
    }

    /** The messages whose effects committed, as they ran. */
    private List<Trace> applied(List<Send> sends) {
        return sends.stream()
                .flatMap(send -> send.order().messages().mapToObj(traces::get))
                .filter(trace -> trace.effects > 0)
                .sorted(Comparator.comparingLong(trace -> trace.effectStartedAt))
                .toList();
    }

    /** A delivery whose effect committed held its lease throughout, so two of them cannot overlap. */
    private void checkOneAtATime(Rule rule, List<Trace> applied) {
        for (int i = 1; i < applied.size(); i++) {
            if (applied.get(i).effectStartedAt < applied.get(i - 1).doneAt) {
                report(rule, "%s ran at the same time as %s", applied.get(i), applied.get(i - 1));
            }
        }
    }

    private void checkOrder(Trace earlier, Trace later) {
        if (later.firstStartedAt < earlier.doneAt) {
            report(Rule.ORDER_PER_KEY_HOLDS, "%s started before %s was done", later, earlier);
        }
    }

    /** Asks for progress from every node and of every older message, lest one node or a later restart hide a stall. */
    private void checkRecovery(Round round) {
        Map<String, Set<Lane>> idle = new TreeMap<>();
        round.workers().forEach(worker -> idle.put(worker, Lane.shared()));
        history.finishes().stream()
                .filter(finish -> round.quietAt(finish.startedAt()))
                .forEach(finish -> idle.get(finish.worker()).remove(finish.lane()));
        idle.forEach((worker, lanes) -> {
            if (!lanes.isEmpty()) {
                report(Rule.WORK_RESUMES_UNAIDED, "after %s, %s handled nothing in %s", round.faults(), worker, lanes);
            }
        });

        Set<String> silent = new TreeSet<>(round.senders());
        history.sends().stream()
                .filter(send -> send.confirmedAt() != NEVER && round.quietAt(send.sentAt()))
                .forEach(send -> silent.remove(send.sender()));
        silent.forEach(
                sender -> report(Rule.WORK_RESUMES_UNAIDED, "after %s, %s sent nothing", round.faults(), sender));

        traces.values().stream()
                .filter(trace -> trace.send.confirmedAt() < round.healedAt())
                .filter(trace -> trace.doneAt > round.endedAt() && trace.deadFor == null && !trace.replaced())
                .forEach(
                        trace -> report(Rule.WORK_RESUMES_UNAIDED, "after %s, %s was not done", round.faults(), trace));
    }

    private Trace first(Send send) {
        return traces.get(send.order().first());
    }

    private Trace last(Send send) {
        return traces.get(send.order().first() + send.order().count() - 1);
    }

    private void report(Rule rule, String format, Object... arguments) {
        violations.add(rule.brokenBy(format, arguments));
    }
}
