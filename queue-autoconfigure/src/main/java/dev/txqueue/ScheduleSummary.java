package dev.txqueue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A schedule, without its payload and headers.
 *
 * @param queue the name of its queue or, if {@code topic} is set, its topic
 * @param name {@link #OF_LISTENER} if a {@link QueueListener} declares it
 * @param expression as {@link Recurrence#expression} gives it
 * @param zone that of a cron expression
 * @param nextRunAt null while it is paused, while a fixed delay waits for its run to end, and after its last tick
 * @param active whether it will tick again by itself. A listener's does only while a live node declares it
 * @param lastRunId the message of its last run, or null if it has not run
 * @param lastRunAt when that was sent. It is null too if an earlier release sent it
 */
public record ScheduleSummary(
        String queue,
        String name,
        boolean topic,
        Recurrence.Kind kind,
        String expression,
        @Nullable String zone,
        @Nullable Instant from,
        @Nullable Instant until,
        @Nullable Instant nextRunAt,
        boolean paused,
        boolean active,
        @Nullable Long lastRunId,
        @Nullable Instant lastRunAt) {

    /** The name of the schedule that a queue's listener declares. */
    public static final String OF_LISTENER = Limits.RESERVED_PREFIX + "listener";
}
