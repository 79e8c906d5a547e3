package dev.txqueue.faults.history;

import dev.txqueue.faults.history.History.Outcome;
import dev.txqueue.faults.history.History.StepEffect;
import dev.txqueue.faults.history.Violation.Rule;
import dev.txqueue.faults.node.Workflows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Holds one workflow against guarantee 16. {@link Checker} sees to it that the workflow ends, as for any message. */
final class WorkflowChecker {

    private final int message;
    private final List<Outcome> outcomes = new ArrayList<>();
    private final List<StepEffect> effects = new ArrayList<>();
    private final List<Violation> violations = new ArrayList<>();

    private WorkflowChecker(int message) {
        this.message = message;
    }

    static List<Violation> check(History history) {
        Map<Integer, WorkflowChecker> workflows = new TreeMap<>();
        history.outcomes()
                .forEach(outcome -> workflows
                        .computeIfAbsent(outcome.message(), WorkflowChecker::new)
                        .outcomes
                        .add(outcome));
        history.stepEffects()
                .forEach(effect -> workflows
                        .computeIfAbsent(effect.message(), WorkflowChecker::new)
                        .effects
                        .add(effect));
        return workflows.values().stream()
                .flatMap(workflow -> workflow.check().stream())
                .toList();
    }

    private List<Violation> check() {
        Stream.concat(outcomes.stream().map(Outcome::name), effects.stream().map(StepEffect::name))
                .distinct()
                .forEach(this::checkRecord);
        if (!seen(Workflows.CHARGE).isEmpty()
                && !written(Workflows.SIGNAL).isEmpty()
                && Collections.disjoint(seen(Workflows.SIGNAL), written(Workflows.SIGNAL))) {
            report(Rule.NO_SIGNAL_IS_LOST, "waited for its signal, which committed but never came");
        }
        if (!seen(Workflows.SIGNAL).isEmpty() && seen(Workflows.FAN_IN).isEmpty()) {
            report(Rule.EVERY_FAN_IN_ENDS, "never came back from its calls");
        }
        return violations;
    }

    private void checkRecord(String name) {
        List<Long> seen = seen(name);
        List<Long> written = written(name);
        if (seen.size() > 1) {
            report(Rule.OUTCOMES_ARE_THE_SAME_ON_EVERY_RUN, "saw %s as the outcomes of '%s'".formatted(seen, name));
        }
        // A node that has lost its lease may run a step that its successor has recorded, but cannot get past it.
        if (outcomes.stream()
                        .filter(outcome -> outcome.name().equals(name) && outcome.ran())
                        .count()
                > 1) {
            report(Rule.A_RECORDED_STEP_NEVER_RUNS_AGAIN, "ran '%s' and went on, more than once".formatted(name));
        }
        boolean transactional =
                name.equals(Workflows.RESERVE) || name.equals(Workflows.SIGNAL) || name.startsWith(Workflows.PART);
        if (written.size() > 1
                || (transactional
                        && seen.stream().anyMatch(value -> value != Workflows.NOTHING && !written.contains(value)))) {
            report(
                    Rule.STEPS_TAKE_EFFECT_EXACTLY_ONCE,
                    "saw %s for '%s', whose effects are %s".formatted(seen, name, written));
        }
    }

    private List<Long> seen(String name) {
        return outcomes.stream()
                .filter(outcome -> outcome.name().equals(name))
                .map(Outcome::value)
                .distinct()
                .toList();
    }

    private List<Long> written(String name) {
        return effects.stream()
                .filter(effect -> effect.name().equals(name))
                .map(StepEffect::startedAt)
                .toList();
    }

    private void report(Rule rule, String evidence) {
        violations.add(rule.brokenBy("workflow %d %s", message, evidence));
    }
}
