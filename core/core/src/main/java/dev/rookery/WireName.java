package dev.rookery;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The name under which a command, an event, a stored class or a class that a sealed type permits is sent and saved, in
 * place of its simple class name. Use it to rename a class and keep its data, or to tell two classes of the same name
 * apart.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface WireName {
    String value();
}
