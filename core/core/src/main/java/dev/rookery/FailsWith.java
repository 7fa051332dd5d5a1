package dev.rookery;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares the exceptions of a command that reach its caller with their fields, as {@link CommandFailedException#as}
 * gives them. The caller's copy has the message and the fields that are neither static nor transient; none of the
 * class's constructors runs for it. An {@link Independent} command cannot declare any.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface FailsWith {
    /** Each is a concrete class, or a sealed one that stands for all that it permits. */
    Class<? extends Exception>[] value();
}
