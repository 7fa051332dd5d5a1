package dev.rookery.internal.codec;

import org.jspecify.annotations.Nullable;

/** Encodes and decodes the values of one declared type. Thread-safe. {@link CodecBuilder} makes them. */
abstract class ValueCodec {
    private static final int TWO_BYTE_TAG = Cbor.TAG + Cbor.NUMBER_FOLLOWS + 1;

    abstract void writeValue(Object value, CborWriter out);

    /** Reads what {@link #writeValue} wrote. Only users' code makes it return null. */
    abstract @Nullable Object readValue(CborReader in);

    /** The type of what this codec reads. */
    abstract WireType describe(TypeGraphBuilder graph);

    void write(@Nullable Object value, CborWriter out) {
        if (out.firstRelease != null) {
            out.firstRelease.visit(this, value, out);
        }
        if (value == null) {
            out.octet(Cbor.NULL);
        } else {
            writeValue(value, out);
        }
    }

    @Nullable
    Object read(CborReader in) {
        if (in.skip(Cbor.NULL)) {
            if (absent() != null && in.unknownFields() != UnknownFields.REFUSE) {
                // Another release has widened the primitive type.
                throw ValueException.holds("null, which would read as zero");
            }
            return absent();
        }
        if (in.peek() == TWO_BYTE_TAG) {
            // The class may have lost the annotation that made it write this tag.
            in.skipTag(Cbor.PLAIN_FIELDS_TAG);
        }
        return readValue(in);
    }

    /** What null decodes to, and what a constructor gets for a field that older bytes lack. */
    @Nullable
    Object absent() {
        return null;
    }

    /** Whether values cannot change, and decode to an equal value without running any of users' code. */
    boolean isImmutable() {
        return false;
    }
}
