package dev.rookery.internal.codec;

import dev.rookery.internal.util.MessageText;

/**
 * What to do with the fields that the code does not know. Fields that a class names with {@code @JsonAlias},
 * {@code @JsonIgnoreProperties} or {@code @MigratedFrom} count as known.
 *
 * <p>Where no schema has been checked, an unknown field counts as added by a later version only if all fields that this
 * version's class has are present too. Otherwise it may be a known field that was renamed, and the known field would
 * silently read as zero.
 */
public enum UnknownFields {
    /** For objects that were stored without a schema. */
    REFUSE,

    /**
     * For commands, and for objects that a client loads. A later version reads a missing field as null, zero or false,
     * so skipping such a value loses nothing. An {@link UnknownFieldHolder} keeps any value.
     */
    SKIP_ADDED_IF_UNSET,

    /** For results and events, which are not part of the service's objects. */
    SKIP_ADDED,

    /** For objects whose schema has been checked. An {@link UnknownFieldHolder} keeps the field, and others skip it. */
    KEEP,

    /** As {@link #KEEP}, to try a new release on stored objects. A user's codec must also read all its bytes. */
    TRY;

    boolean hasSchema() {
        return this == KEEP || this == TRY;
    }

    /** Skips the value of an unknown field, or refuses it. */
    void skip(Class<?> owner, String name, boolean isKept, CborReader in) {
        if (this == REFUSE || (this == SKIP_ADDED_IF_UNSET && !isKept && !isUnset(in))) {
            throw refusal(owner, name);
        }
        in.skipItem();
    }

    static ValueException refusal(Class<?> owner, String name) {
        String quoted = MessageText.quote(name);
        return ValueException.ofWhole("has a field " + quoted + " that the class " + owner.getSimpleName()
                + " lacks; if that was renamed, mark the new field @JsonAlias(" + quoted
                + "), and if it was dropped, mark the class @JsonIgnoreProperties(" + quoted + ")");
    }

    static boolean isUnset(CborReader in) {
        int start = in.position();
        boolean isUnset = in.skip(Cbor.NULL)
                || in.skip(Cbor.FALSE)
                || (NumberCodecs.isNext(in) && NumberCodecs.readDouble(in) == 0);
        in.rewind(start);
        return isUnset;
    }
}
