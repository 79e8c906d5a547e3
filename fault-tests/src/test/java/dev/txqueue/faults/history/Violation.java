package dev.txqueue.faults.history;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One breach of a guarantee. */
public record Violation(Rule rule, String evidence) {

    public enum Rule {
        NO_COMMITTED_MESSAGE_IS_LOST,
        NO_ROLLED_BACK_MESSAGE_IS_DELIVERED,
        EFFECTS_HAPPEN_EXACTLY_ONCE,
        ONLY_THE_HOLDER_COMMITS,
        ORDER_PER_KEY_HOLDS,
        AT_MOST_ONCE_NEVER_STARTS_TWICE,
        POISON_IS_CONTAINED,
        NOTHING_IS_STRANDED,
        WORK_RESUMES_UNAIDED,
        ONE_RUN_OF_A_DEBOUNCE_KEY_AT_A_TIME,
        THE_LAST_WORD_RUNS,
        ONE_MESSAGE_PER_TICK,
        TICKS_NEITHER_OVERLAP_NOR_PILE_UP,
        SCHEDULES_GO_ON,
        STEPS_TAKE_EFFECT_EXACTLY_ONCE,
        A_RECORDED_STEP_NEVER_RUNS_AGAIN,
        OUTCOMES_ARE_THE_SAME_ON_EVERY_RUN,
        NO_SIGNAL_IS_LOST,
        EVERY_FAN_IN_ENDS;

        Violation brokenBy(String format, Object... arguments) {
            return new Violation(this, format.formatted(arguments));
        }
    }

    /** Each broken rule, with its count and first few cases. */
    public static String summary(List<Violation> violations) {
        Map<Rule, List<String>> byRule = violations.stream()
                .collect(Collectors.groupingBy(
                        Violation::rule, TreeMap::new, Collectors.mapping(Violation::evidence, Collectors.toList())));
        StringBuilder text = new StringBuilder();
        byRule.forEach((rule, cases) -> {
            text.append("%n%s: %,d violations".formatted(rule, cases.size()));
            cases.stream().limit(5).forEach(evidence -> text.append("%n  %s".formatted(evidence)));
        });
        return text.toString();
    }
}
