package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.Encoder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A fast path that encodes and decodes the common values of a plain type, with exactly the bytes that Jackson uses. For
 * a small value this costs less than setting Jackson up. Jackson defines the format: whenever the fast path fails,
 * Jackson starts over and reports any error.
 */
record FastCodec(Writer writer, Reader reader, boolean nullable) {
    interface Writer {
        void write(Object value, Encoder out) throws IOException, ReflectiveOperationException;
    }

    interface Reader {
        @Nullable
        Object read(CborPrimitives in) throws IOException, ReflectiveOperationException;
    }

    void write(@Nullable Object value, Encoder out) throws IOException, ReflectiveOperationException {
        if (value == null) {
            out.octet(CborPrimitives.NULL);
        } else {
            writer.write(value, out);
        }
    }

    @Nullable
    Object read(CborPrimitives in) throws IOException, ReflectiveOperationException {
        return nullable && in.skip(CborPrimitives.NULL) ? null : reader.read(in);
    }
}
