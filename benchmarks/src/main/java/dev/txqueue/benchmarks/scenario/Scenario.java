package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.Optional;

/** What happens in a round. Each entrant has its own instance, which may keep state between its rounds. */
public interface Scenario {

    /** Runs a round of about this length, unless the scenario has a size of its own. */
    Round run(Stage stage, Duration length) throws InterruptedException;

    /** A short scenario that exercises the same code, or nothing where no time is measured. */
    default Optional<Scenario> warmUp() {
        return Optional.of(this);
    }

    /** Releases what was kept between rounds. */
    default void finish() {}
}
