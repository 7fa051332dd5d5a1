package dev.rookery.internal.codec;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.internal.wire.Bytes;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Codes a whole value that has its own {@link Codec}. That is one CBOR byte string, as {@link OwnCodecs} writes it, and for a small
 * value it costs less than setting Jackson up.
 */
final class Shortcut {
    private static final int BYTE_STRING = 0x40;

    /** Shorter lengths are in the first byte. This and the next two say that 1, 2 or 4 bytes of length follow. */
    private static final int LENGTH_FOLLOWS = 24;

    private static final int MAX_HEADER_BYTES = 1 + Integer.BYTES;

    private final Class<?> type;
    private final Codec<Object> codec;

    private Shortcut(Class<?> type, Codec<Object> codec) {
        this.type = type;
        this.codec = codec;
    }

    static @Nullable Shortcut of(Class<?> type) {
        Encoded encoded = type.getAnnotation(Encoded.class);
        return encoded == null || !Modifier.isFinal(type.getModifiers())
                ? null
                : new Shortcut(type, OwnCodecs.create(encoded));
    }

    Bytes encode(Object value) throws IOException {
        Sink sink = new Sink();
        codec.write(value, new DataOutputStream(sink));
        int length = sink.size - MAX_HEADER_BYTES;
        int lengthBytes = length < LENGTH_FOLLOWS ? 0 : length <= 0xff ? 1 : length <= 0xffff ? 2 : 4;
        int start = MAX_HEADER_BYTES - lengthBytes - 1;
        sink.array[start] = (byte) (BYTE_STRING + (lengthBytes == 0 ? length : LENGTH_FOLLOWS + lengthBytes / 2));
        for (int i = 0; i < lengthBytes; i++) {
            sink.array[MAX_HEADER_BYTES - 1 - i] = (byte) (length >>> (Byte.SIZE * i));
        }
        return Bytes.of(Arrays.copyOfRange(sink.array, start, sink.size));
    }

    /** The content, if the bytes are one byte string of a stated length. Jackson knows what to say of any others. */
    static @Nullable Bytes content(Bytes bytes) {
        int first = bytes.length() == 0 ? -1 : (bytes.array()[bytes.offset()] & 0xff) - BYTE_STRING;
        if (first < 0 || first > LENGTH_FOLLOWS + 2) {
            return null;
        }
        int header = first < LENGTH_FOLLOWS ? 1 : 1 + (1 << (first - LENGTH_FOLLOWS));
        long length = first < LENGTH_FOLLOWS ? first : 0;
        for (int i = 1; i < header && i < bytes.length(); i++) {
            length = (length << Byte.SIZE) | (bytes.array()[bytes.offset() + i] & 0xff);
        }
        return header + length == bytes.length()
                ? new Bytes(bytes.array(), bytes.offset() + header, (int) length)
                : null;
    }

    @Nullable
    Object decode(Bytes content) throws IOException {
        return type.cast(codec.read(
                new DataInputStream(new ByteArrayInputStream(content.array(), content.offset(), content.length()))));
    }

    /** Takes no lock, and leaves room for the header. */
    private static final class Sink extends OutputStream {
        byte[] array = new byte[128];
        int size = MAX_HEADER_BYTES;

        @Override
        public void write(int value) {
            reserve(1);
            array[size++] = (byte) value;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            reserve(length);
            System.arraycopy(bytes, offset, array, size, length);
            size += length;
        }

        private void reserve(int bytes) {
            if (array.length - size < bytes) {
                array = Arrays.copyOf(array, Math.max(2 * array.length, Math.addExact(size, bytes)));
            }
        }
    }
}
