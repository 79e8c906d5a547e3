package dev.txqueue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A delivery that has ended.
 *
 * @param node the node that held the lease
 * @param error the stack trace or explanation, or null for a success
 * @param step the step, wait or call of a workflow that failed, if it was one
 */
public record Attempt(
        Instant startedAt,
        Instant endedAt,
        String node,
        @Nullable String error,
        @Nullable String step) {}
