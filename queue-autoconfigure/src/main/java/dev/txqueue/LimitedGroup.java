package dev.txqueue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A group that is paused, or that has lately used its {@code group-rate-limit}.
 *
 * @param pausedUntil when the pause ends, or null if the group is not paused or waits for {@link QueueAdmin#resumeGroup}
 * @param nextPermitAt when its rate allows another message, or null if that is now
 */
public record LimitedGroup(
        String queue,
        String group,
        boolean paused,
        @Nullable Instant pausedUntil,
        @Nullable Instant nextPermitAt) {}
