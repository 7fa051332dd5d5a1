package dev.rookery.internal.volery.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Helpers for the codecs of this package. Each format starts with its version, and lengths and counts take four bytes.
 */
final class CodecSupport {
    interface Writer<T> {
        void write(T item) throws IOException;
    }

    interface Reader<T> {
        T read() throws IOException;
    }

    static final byte[] NO_BYTES = {};

    private CodecSupport() {}

    static void expectVersion(DataInput in, int known) throws IOException {
        int version = in.readUnsignedByte();
        if (version != known) {
            throw new IOException("Its format is " + version + ", and this release reads " + known + ".");
        }
    }

    static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static byte[] readBytes(DataInput in) throws IOException {
        int length = in.readInt();
        // A codec reads from memory, so available() is the exact number of bytes left.
        if (length < 0 || length > ((InputStream) in).available()) {
            throw new IOException("No field has " + length + " bytes.");
        }
        byte[] bytes = length == 0 ? NO_BYTES : new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    static void writeText(DataOutput out, String text) throws IOException {
        writeBytes(out, text.getBytes(UTF_8));
    }

    static String readText(DataInput in) throws IOException {
        return new String(readBytes(in), UTF_8);
    }

    static <T> void writeList(DataOutput out, List<T> items, Writer<T> writer) throws IOException {
        out.writeInt(items.size());
        for (T item : items) {
            writer.write(item);
        }
    }

    static <T> List<T> readList(DataInput in, Reader<T> reader) throws IOException {
        List<T> items = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            items.add(reader.read());
        }
        return items;
    }
}
