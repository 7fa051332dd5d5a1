package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;

/** Reads fields of Ratis's objects, where it has no setting or method for what the engine needs. */
final class PrivateFields {
    private PrivateFields() {}

    static Object get(Object owner, String name) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return requireNonNull(field.get(owner));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "This version of Ratis is not supported: "
                            + owner.getClass().getSimpleName() + " has no " + name,
                    e);
        }
    }
}
