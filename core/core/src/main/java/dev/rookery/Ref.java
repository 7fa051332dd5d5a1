package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.execution.ReferenceHandle;

/**
 * Where a {@link PRObject} lives. It can be stored in another object, and stays valid on every partition.
 *
 * @param name the object's name under the key; empty for the key's own object
 */
@SuppressWarnings("UnusedTypeParameter") // It ties the reference to the class that a handler asks for.
public record Ref<T extends PRObject>(String key, String name) {
    public Ref {
        requireNonNull(key, "key");
        requireNonNull(name, "name");
    }

    public static <T extends PRObject> Ref<T> to(String key) {
        return new Ref<>(key, "");
    }

    public static <T extends PRObject> Ref<T> to(String key, String name) {
        return new Ref<>(key, name);
    }

    /** Where a plain reference leads, or where the object of a linked class lives. It fetches nothing. */
    public static <T extends PRObject> Ref<T> of(T object) {
        return ReferenceHandle.placeOf(object);
    }
}
