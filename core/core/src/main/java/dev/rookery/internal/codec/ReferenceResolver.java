package dev.rookery.internal.codec;

import dev.rookery.PRObject;

/** Translates between the {@link PRObject}s that another one refers to, and the references that are stored for them. */
public interface ReferenceResolver {
    /** An object's key and name, and the wire name of its expected class. */
    record Target(String key, String name, String type) {}

    Target targetOf(PRObject object);

    PRObject objectAt(Target target);
}
