package dev.txqueue.internal.web.protocol;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Bounds an {@code int} of a request from 1 to {@link #max}, and lets it be left out. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Count {

    int otherwise();

    int max();
}
