package dev.txqueue;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names a payload type, so that its class can be renamed while messages wait, or told from another of the same name.
 * The default is the simple class name.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface MessageType {

    /** The name that new messages carry. */
    String value();

    /** Other names that listeners of this type accept. */
    String[] aliases() default {};
}
