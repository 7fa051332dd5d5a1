package dev.rookery;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static method that converts what an earlier release of a service wrote. The method takes the earlier type. It
 * runs whenever such a value is decoded, on any thread, so its result must depend on its argument alone. Give either
 * {@link #field} or {@link #version}.
 *
 * <pre>{@code
 * @MigratedFrom(field = "email")
 * static List<String> emails(String email) { return email == null ? List.of() : List.of(email); }
 *
 * @MigratedFrom(version = 1)
 * static Account from(AccountV1 old) { ... }
 * }</pre>
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface MigratedFrom {
    /**
     * The stored name of the earlier field. The method has the name and the type of the field that replaces it. If that
     * field has kept its name, it is stored with {@code #2} appended, after the next such change with {@code #3}, and so
     * on.
     */
    String field() default "";

    /**
     * The earlier version of the whole class, which the method returns. A class starts at version 1, and has the version
     * after the highest that it migrates from. The method's parameter is a class with the fields, or the {@link Codec},
     * of that version.
     */
    int version() default 0;
}
