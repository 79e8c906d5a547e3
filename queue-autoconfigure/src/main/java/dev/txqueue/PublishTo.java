package dev.txqueue;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Publishes each Spring application event of this type, or a subtype, to a topic in the publisher's transaction. Spring's
 * own listeners still get the event.
 *
 * <p>Each attribute but the topic is a Spring expression on the event, such as {@code "orderId"}, for the
 * {@link Destination} option of its name. A key or group must have a value. For the others, null leaves the option out.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface PublishTo {

    /** The topic's name. It takes <code>${…}</code> placeholders and <code>#{…}</code> expressions. */
    String value();

    String orderingKey() default "";

    String group() default "";

    String dedupKey() default "";

    /** Gives a {@code Duration}, or text such as {@code '5m'}. */
    String delay() default "";

    /** Gives an {@code Instant}, or a date and time with a zone or offset. */
    String at() default "";

    /** Gives a {@code Duration}, or text such as {@code '1h'}. */
    String ttl() default "";

    /** Gives a {@link Priority}, or its name. */
    String priority() default "";

    /** Gives a map, as in <code>{tenant: tenantId}</code>. An entry whose value is null is left out. */
    String headers() default "";
}
