package dev.txqueue.internal.workflow;

import dev.txqueue.internal.store.workflow.RecordEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** For the test kit: compares each run of a delivery with the run before, which it must repeat as far as that got. */
final class ReplayCheck {

    private static final String ADVICE =
            ". Move whatever differs between runs, such as a clock, a random value or a query, into a step.";

    private final List<String> names = new ArrayList<>();
    private int reached;

    void restart() {
        reached = 0;
    }

    /** What is wrong, if the run before asked for something else here. */
    Optional<String> reach(RecordEntry.Head head) {
        if (reached == names.size()) {
            names.add(head.name());
        }
        String before = names.get(reached++);
        return before.equals(head.name())
                ? Optional.empty()
                : Optional.of("A replay asked for '%s' where the run before asked for '%s'%s"
                        .formatted(head.name(), before, ADVICE));
    }

    /** What is wrong, if the run before got further. */
    Optional<String> end() {
        return reached == names.size()
                ? Optional.empty()
                : Optional.of(
                        "A replay ended where the run before asked for '%s'%s".formatted(names.get(reached), ADVICE));
    }
}
