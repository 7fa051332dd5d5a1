package dev.rookery.internal.codec;

import com.fasterxml.jackson.databind.JavaType;
import dev.rookery.internal.bytes.ByteSlice;
import org.jspecify.annotations.Nullable;

/**
 * The codec of a class whose Jackson annotations made the first release write something other than its plain fields. It
 * writes the plain fields after a tag. Bytes without the tag are the first release's.
 */
final class MigratingCodec extends ValueCodec {
    private final JavaType type;
    private final ValueCodec plain;
    private final boolean needsJackson;

    /** @param needsJackson false if the first release only left out fields, which the plain codec can read */
    MigratingCodec(JavaType type, ValueCodec plain, boolean needsJackson) {
        this.type = type;
        this.plain = plain;
        this.needsJackson = needsJackson;
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        out.head(Cbor.TAG, Cbor.PLAIN_FIELDS_TAG);
        plain.writeValue(value, out);
    }

    @Override
    @Nullable
    Object read(CborReader in) {
        return in.skip(Cbor.NULL) ? null : readValue(in);
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        if (in.skipTag(Cbor.PLAIN_FIELDS_TAG) || !needsJackson || in.isFromJson) {
            return plain.readValue(in);
        }
        int start = in.position();
        if (!in.skipItem()) {
            // This release wrote the value, before the class had the annotation.
            in.rewind(start);
            return plain.readValue(in);
        }
        ByteSlice bytes = in.since(start);
        try {
            return JacksonMigration.read(type, bytes, in);
        } catch (ValueException refused) {
            in.rewind(start);
            return readIfPlain(bytes, in, refused);
        }
    }

    @Override
    boolean isImmutable() {
        return plain.isImmutable();
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return plain.describe(graph);
    }

    /**
     * Also for bytes from before the annotation. They are taken only if they are exactly what this class would write.
     */
    private @Nullable Object readIfPlain(ByteSlice bytes, CborReader in, ValueException refused) {
        try {
            Object value = plain.readValue(in);
            CborWriter again = new CborWriter(new byte[0], in.references(), false);
            plain.write(value, again);
            if (again.written().equals(bytes)) {
                return value;
            }
        } catch (ValueException notPlain) {
            // Jackson's refusal is the one to report.
        }
        throw refused;
    }
}
