package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.execution.ReferenceHandle;

/**
 * A reference to a {@link PRObject}, by key and name. It can be stored in another object, and stays valid on every
 * partition.
 *
 * @param name the object's name under the key; empty for the key's own object
 */
@SuppressWarnings("UnusedTypeParameter") // T ties the reference to the class that a handler asks for.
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

    /**
     * The key and name of an object of a linked class, such as the target of a plain reference. It does not fetch the
     * object.
     */
    public static <T extends PRObject> Ref<T> of(T object) {
        return ReferenceHandle.refOf(object);
    }
}
