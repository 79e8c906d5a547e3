package dev.txqueue;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.messaging.handler.annotation.MessageMapping;

/**
 * Handles a queue's messages. Returning acknowledges and throwing retries. With {@code @Transactional}, the method's
 * writes, sends and ack are one commit.
 *
 * <p>The method takes the payload and, if it likes, a {@link Delivery} and {@code @Header} parameters. Text attributes
 * take <code>${…}</code> placeholders and <code>#{…}</code> expressions.
 */
@Documented
@MessageMapping
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface QueueListener {

    /** The queue's name. */
    String value();

    /** A topic to subscribe the queue to. The subscription lasts until it is removed through {@link QueueAdmin}. */
    String topic() default "";

    /**
     * Makes this a batch listener, which takes a {@code List} of up to this many payloads and optionally a
     * {@code List<Delivery>}.
     *
     * @see BatchFailureException
     */
    int batchSize() default 0;

    /** A cron expression of five or six fields that runs the method once per tick across the cluster, or {@code -} for never. */
    String cron() default "";

    /** The time zone of {@link #cron}. The default is UTC, on which all nodes agree. */
    String zone() default "";

    /** Instead of {@link #cron}, the time from tick to tick, such as {@code 30s} or {@code PT30S}, or {@code -} for never. */
    String fixedRate() default "";

    /** The same as {@link #fixedRate}, but from the end of one run to the start of the next. */
    String fixedDelay() default "";

    /** Exceptions that no retry can cure, which make a dead letter at once. Subclasses and causes match. */
    Class<? extends Throwable>[] noRetryFor() default {};
}
