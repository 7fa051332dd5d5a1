package dev.rookery.internal.codec;

import org.jspecify.annotations.Nullable;

/** The part of a stored object that holds the fields that its class does not know, until it is encoded again. */
public abstract class UnknownFieldHolder {
    /** The names and values as they were encoded, or null if there are none. */
    transient byte @Nullable [] unknownFields;

    protected UnknownFieldHolder() {}

    /** For an instance that takes over the fields of another. */
    public static void copyUnknownFields(UnknownFieldHolder from, UnknownFieldHolder to) {
        to.unknownFields = from.unknownFields;
    }
}
