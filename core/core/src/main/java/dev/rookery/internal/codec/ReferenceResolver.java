package dev.rookery.internal.codec;

import dev.rookery.PRObject;

/** Translates between the {@link PRObject}s that another one refers to, and what is stored in their stead. */
public interface ReferenceResolver {
    /** A place, and the wire name of the class that is expected there. */
    record Target(String key, String name, String type) {}

    Target targetOf(PRObject object);

    PRObject objectAt(Target target);
}
