package dev.txqueue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A delivery that has ended.
 *
 * @param node the node that held the lease
 * @param error the stack trace or explanation, or null for a success
 */
public record Attempt(
        Instant startedAt,
        Instant endedAt,
        String node,
        @Nullable String error) {}
