package dev.txqueue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Thrown by a listener to fail the attempt and name the wait before the next, as for an HTTP 429 with Retry-After. */
public class RetryAfterException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final Duration delay;

    /** @param cause what is recorded as the attempt's error */
    public RetryAfterException(Duration delay, @Nullable Throwable cause) {
        super("Retry after " + delay, cause);
        this.delay = Limits.duration("The retry delay", delay);
    }

    public Duration delay() {
        return delay;
    }
}
