package dev.txqueue.faults.cluster;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.dao.DataAccessException;

/** How long the harness waits for anything that must happen. */
public final class Patience {

    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("faults.patience", 180));

    private Patience() {}

    /** Takes a database that cannot answer for a "not yet". */
    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .dontCatchUncaughtExceptions()
                .ignoreExceptionsInstanceOf(DataAccessException.class);
    }
}
