package dev.rookery.internal.codec;

import dev.rookery.internal.util.MessageText;

/**
 * Whether to skip or to refuse the fields that the code does not know. Fields that a class names with {@code
 * @JsonAlias} or {@code @JsonIgnoreProperties} count as known.
 *
 * <p>An unknown field counts as added by a later version only if all fields that this version's class has are present
 * too. Otherwise it may be a known field that was renamed, and the known field would silently read as zero.
 */
enum UnknownFields {
    /** For stored objects, which would lose the field. */
    REFUSE,
    /**
     * For commands. A later version reads a missing field as null, zero or false, so skipping such a value loses
     * nothing.
     */
    SKIP_ADDED_IF_UNSET,
    /** For objects from a running replica. This version would not have had the field, had it run the same commands. */
    SKIP_ADDED,
    /** For results and events, which are not part of the service's objects. */
    SKIP;

    /** Skips the value of an unknown field, or refuses it. */
    void skip(Class<?> owner, String name, CborReader in) {
        if (this == REFUSE || (this == SKIP_ADDED_IF_UNSET && !isUnset(in))) {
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

    private static boolean isUnset(CborReader in) {
        int start = in.position();
        boolean isUnset =
                in.skip(Cbor.NULL) || in.skip(Cbor.FALSE) || (Numbers.isNext(in) && Numbers.readDouble(in) == 0);
        in.rewind(start);
        return isUnset;
    }
}
