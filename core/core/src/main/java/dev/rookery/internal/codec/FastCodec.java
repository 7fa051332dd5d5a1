package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.Encoder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Codes the usual values of a plain type to the very bytes that Jackson does, which for a small value costs less than
 * setting Jackson up. Jackson defines the format: whatever a shortcut fails at, it does afresh, and explains.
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
