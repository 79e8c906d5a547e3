package dev.txqueue;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.messaging.handler.annotation.MessageMapping;

/**
 * Hears of a queue's new dead letters. The method takes the payload, a {@link DeadLetter}, or both, and is retried like
 * any listener. The letter stays until it is discarded or redriven.
 */
@Documented
@MessageMapping
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface DeadLetterListener {

    /** The name of the queue whose dead letters these are. It takes <code>${…}</code> placeholders and <code>#{…}</code> expressions. */
    String value();
}
