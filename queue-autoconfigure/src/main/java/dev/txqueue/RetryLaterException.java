package dev.txqueue;

import java.time.Duration;

/** Thrown by a listener to have the message back later, with no attempt spent. */
public class RetryLaterException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final Duration delay;

    public RetryLaterException(Duration delay) {
        super("Retry in " + delay);
        this.delay = Limits.duration("The retry delay", delay);
    }

    public Duration delay() {
        return delay;
    }
}
