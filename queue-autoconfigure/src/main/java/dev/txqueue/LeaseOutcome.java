package dev.txqueue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * What is to become of one received message, for {@link QueueReceiver#settle}.
 *
 * @param receipt its {@link Lease#receipt()}
 * @param error what a nack records, or null for an ack
 * @param retryAfter a nack's wait before the next attempt, or null for the queue's backoff
 */
public record LeaseOutcome(
        String receipt, @Nullable String error, @Nullable Duration retryAfter) {

    /** The error of a nack that names none. */
    public static final String NO_REASON = "The receiver gave no reason";

    public LeaseOutcome {
        Assert.notNull(receipt, "The receipt must not be null");
        if (retryAfter != null) {
            Limits.duration("retryAfter", retryAfter);
            Assert.isTrue(error != null, "retryAfter needs a nack: an ack is not retried");
        }
    }

    public static LeaseOutcome ack(String receipt) {
        return new LeaseOutcome(receipt, null, null);
    }

    public static LeaseOutcome nack(String receipt, String error) {
        return nack(receipt, error, null);
    }

    public static LeaseOutcome nack(String receipt, String error, @Nullable Duration retryAfter) {
        Assert.notNull(error, "The error must not be null");
        return new LeaseOutcome(receipt, error, retryAfter);
    }
}
