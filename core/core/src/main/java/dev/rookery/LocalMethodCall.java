package dev.rookery;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method of a {@link PRObject} that does not need the object's current value, such as one that assigns every
 * field. Calling it through a reference fetches nothing. The object is still fetched if the method reads a field that
 * it has not assigned, or leaves one unassigned, so a wrong annotation does no harm. The class must be woven.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface LocalMethodCall {}
