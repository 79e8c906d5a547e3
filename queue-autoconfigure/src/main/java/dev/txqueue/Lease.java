package dev.txqueue;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The right to one received message. Each action returns false, and changes nothing, if the lease is lost. */
public interface Lease {

    long id();

    String queue();

    @Nullable
    String type();

    @Nullable
    String orderingKey();

    Map<String, String> headers();

    Instant enqueuedAt();

    /** One plus the message's failures so far. */
    int attempt();

    boolean isRedelivered();

    /** The payload as text: JSON, under the default codec. */
    String payload();

    <T> T payload(Class<T> type);

    /** Text that names this lease to {@link QueueReceiver#resume}. */
    String receipt();

    boolean ack();

    /** Records a failed attempt: the message is retried under the queue's settings, or becomes a dead letter. */
    default boolean nack() {
        return nack(LeaseOutcome.NO_REASON);
    }

    /** Like {@link #nack()}, with the error to record. */
    boolean nack(String error);

    /** Like {@link #nack(String)}, with the wait before the next attempt, as a {@link RetryAfterException} gives it. */
    boolean nack(String error, Duration retryAfter);

    /** Makes the lease end this long from now. */
    boolean extend(Duration duration);
}
