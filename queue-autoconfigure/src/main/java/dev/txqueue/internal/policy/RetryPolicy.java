package dev.txqueue.internal.policy;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Exponential backoff. {@code maxDuration} counts from a message's first failure. */
public record RetryPolicy(
        int maxAttempts,
        Duration initialDelay,
        double multiplier,
        Duration maxDelay,
        double jitter,
        @Nullable Duration maxDuration) {

    /** The wait after this many failures. */
    public Duration backoff(int failures) {
        double longest = (double) maxDelay.toNanos();
        double nominal = Math.min(longest, initialDelay.toNanos() * Math.pow(multiplier, failures - 1.0));
        double spread = 1 + jitter * ThreadLocalRandom.current().nextDouble(-1, 1);
        return Duration.ofNanos((long) Math.min(longest, nominal * spread));
    }

    /** Whether a message that has been failing for so long may wait this much longer. */
    public boolean allows(Duration wait, Duration failingFor) {
        return maxDuration == null || failingFor.plus(wait).compareTo(maxDuration) <= 0;
    }
}
