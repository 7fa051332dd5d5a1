package dev.rookery;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method of a {@link PRObject} that a command may call although its footprint only reads the object. If the
 * method changes the object anyway, such a command fails. An overriding method needs its own annotation. The class must
 * be woven.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface ReadOnly {}
