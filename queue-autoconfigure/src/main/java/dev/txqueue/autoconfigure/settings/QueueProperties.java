package dev.txqueue.autoconfigure.settings;

import static java.util.Objects.requireNonNullElse;

import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.policy.RateLimit;
import dev.txqueue.internal.policy.RetryPolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/**
 * The settings of a queue. One that is not set is inherited.
 *
 * @param enabled Whether this node leases from the queue.
 * @param concurrency Most deliveries at once on each node.
 * @param leaseDuration How long after a node's death its messages run elsewhere. Leases renew while a handler runs.
 * @param timeout How long a delivery may run before its attempt fails. By default there is no limit.
 * @param dedupWindow How long a dedup key stays taken after its message was sent.
 * @param groupConcurrency Most messages of one group that run at once, across all nodes.
 * @param clusterConcurrency Most messages leased at once, across all nodes. By default there is no limit.
 * @param rateLimit Most messages leased in a period, across all nodes, such as 100/s or 5/10m. By default unlimited.
 * @param groupRateLimit The same for each group of the queue by itself. By default unlimited.
 * @param historyRetention How long acknowledged messages are kept. By default they are not.
 * @param deadLetterHoldsKey Whether a dead letter holds back the later messages of its ordering key.
 */
public record QueueProperties(
        @Nullable Boolean enabled,
        @Nullable Integer concurrency,
        @Nullable Duration leaseDuration,
        @Nullable Duration timeout,
        @DefaultValue Retry retry,
        @Nullable Duration dedupWindow,
        @Nullable Integer groupConcurrency,
        @Nullable Integer clusterConcurrency,
        @Nullable String rateLimit,
        @Nullable String groupRateLimit,
        @Nullable Duration historyRetention,
        @Nullable Boolean deadLetterHoldsKey) {

    static final QueuePolicy BUILT_IN = new QueuePolicy(
            true,
            8,
            Duration.ofSeconds(30),
            null,
            new RetryPolicy(20, Duration.ofSeconds(1), 2, Duration.ofHours(1), 0.2, null),
            Duration.ofHours(24),
            8,
            null,
            null,
            null,
            Duration.ZERO,
            true);

    QueuePolicy over(QueuePolicy base, String prefix) {
        Setting.positive(prefix + ".concurrency", concurrency);
        Setting.positive(prefix + ".lease-duration", leaseDuration);
        Setting.positive(prefix + ".timeout", timeout);
        Setting.positive(prefix + ".dedup-window", dedupWindow);
        Setting.positive(prefix + ".group-concurrency", groupConcurrency);
        Setting.positive(prefix + ".cluster-concurrency", clusterConcurrency);
        Setting.notNegative(prefix + ".history-retention", historyRetention);
        return new QueuePolicy(
                requireNonNullElse(enabled, base.enabled()),
                requireNonNullElse(concurrency, base.concurrency()),
                requireNonNullElse(leaseDuration, base.leaseDuration()),
                timeout != null ? timeout : base.timeout(),
                retry.over(base.retry(), prefix + ".retry"),
                requireNonNullElse(dedupWindow, base.dedupWindow()),
                requireNonNullElse(groupConcurrency, base.groupConcurrency()),
                clusterConcurrency != null ? clusterConcurrency : base.clusterConcurrency(),
                StringUtils.hasText(rateLimit) ? rate(prefix + ".rate-limit", rateLimit) : base.rateLimit(),
                StringUtils.hasText(groupRateLimit)
                        ? rate(prefix + ".group-rate-limit", groupRateLimit)
                        : base.groupRateLimit(),
                requireNonNullElse(historyRetention, base.historyRetention()),
                requireNonNullElse(deadLetterHoldsKey, base.deadLetterHoldsKey()));
    }

    private static RateLimit rate(String key, String text) {
        return RateLimit.parse(text)
                .orElseThrow(() -> Setting.invalid(key, text, "must be a positive rate such as 100/s, 20/m or 5/10m"));
    }

    /**
     * What follows a failed attempt.
     *
     * @param maxAttempts Failed attempts after which a message becomes a dead letter.
     * @param initialDelay Wait after the first failure.
     * @param multiplier Factor by which each wait exceeds the last.
     * @param maxDelay Longest wait between two attempts.
     * @param jitter Share, from 0 to 1, by which each wait is randomly longer or shorter.
     * @param maxDuration How long after its first failure a message may still be retried. By default there is no limit.
     */
    public record Retry(
            @Nullable Integer maxAttempts,
            @Nullable Duration initialDelay,
            @Nullable Double multiplier,
            @Nullable Duration maxDelay,
            @Nullable Double jitter,
            @Nullable Duration maxDuration) {

        RetryPolicy over(RetryPolicy base, String prefix) {
            Setting.positive(prefix + ".max-attempts", maxAttempts);
            Setting.notNegative(prefix + ".initial-delay", initialDelay);
            Setting.notNegative(prefix + ".max-delay", maxDelay);
            Setting.positive(prefix + ".max-duration", maxDuration);
            Setting.check(
                    prefix + ".multiplier",
                    multiplier,
                    multiplier == null || (multiplier >= 1 && Double.isFinite(multiplier)),
                    "must be at least 1");
            Setting.check(
                    prefix + ".jitter",
                    jitter,
                    jitter == null || (jitter >= 0 && jitter <= 1),
                    "must be between 0 and 1");
            Setting.check(
                    prefix + ".max-delay",
                    maxDelay,
                    maxDelay == null || initialDelay == null || maxDelay.compareTo(initialDelay) >= 0,
                    "must not be shorter than initial-delay");
            // An inherited max-delay gives way to a longer initial-delay that is set here.
            Duration inheritedMax =
                    Collections.max(List.of(base.maxDelay(), requireNonNullElse(initialDelay, Duration.ZERO)));
            return new RetryPolicy(
                    requireNonNullElse(maxAttempts, base.maxAttempts()),
                    requireNonNullElse(initialDelay, base.initialDelay()),
                    requireNonNullElse(multiplier, base.multiplier()),
                    requireNonNullElse(maxDelay, inheritedMax),
                    requireNonNullElse(jitter, base.jitter()),
                    maxDuration != null ? maxDuration : base.maxDuration());
        }
    }
}
