package dev.txqueue.internal.policy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one queue behaves. The settings of the same names describe each part.
 *
 * @param historyRetention zero for no history
 */
public record QueuePolicy(
        boolean enabled,
        int concurrency,
        Duration leaseDuration,
        @Nullable Duration timeout,
        RetryPolicy retry,
        Duration dedupWindow,
        int groupConcurrency,
        @Nullable Integer clusterConcurrency,
        @Nullable RateLimit rateLimit,
        @Nullable RateLimit groupRateLimit,
        Duration historyRetention,
        boolean deadLetterHoldsKey) {

    /** Whether leasing has to be agreed with the other nodes. */
    public boolean isThrottled() {
        return clusterConcurrency != null || rateLimit != null || groupRateLimit != null;
    }

    /** The same, with no limit on how long a delivery runs. */
    public QueuePolicy withoutTimeout() {
        return new QueuePolicy(
                enabled,
                concurrency,
                leaseDuration,
                null,
                retry,
                dedupWindow,
                groupConcurrency,
                clusterConcurrency,
                rateLimit,
                groupRateLimit,
                historyRetention,
                deadLetterHoldsKey);
    }

    /** The same, without the limits that count across nodes. */
    public QueuePolicy unthrottled() {
        return new QueuePolicy(
                enabled,
                concurrency,
                leaseDuration,
                timeout,
                retry,
                dedupWindow,
                groupConcurrency,
                null,
                null,
                null,
                historyRetention,
                deadLetterHoldsKey);
    }
}
