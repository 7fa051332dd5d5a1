package dev.rookery.internal.util;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Finds a {@link VarHandle} in a static field's initializer, where no checked exception may be thrown. */
public final class VarHandles {
    private VarHandles() {}

    /** The handle of a field of the class that made the lookup. */
    public static VarHandle of(MethodHandles.Lookup lookup, String field, Class<?> type) {
        try {
            return lookup.findVarHandle(lookup.lookupClass(), field, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(lookup.lookupClass().getSimpleName() + " has no field " + field + ".", e);
        }
    }
}
