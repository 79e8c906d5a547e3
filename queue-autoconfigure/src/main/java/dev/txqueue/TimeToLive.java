package dev.txqueue;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The default {@link Destination#ttl ttl} of a payload type. */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface TimeToLive {

    /** A duration such as {@code 10s}, {@code 1h30m} or {@code PT10S}. */
    String value();
}
