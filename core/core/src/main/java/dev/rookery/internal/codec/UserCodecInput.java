package dev.rookery.internal.codec;

import dev.rookery.Codec;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets a user's {@link Codec} read straight from the encoding. Unlike a {@link DataInputStream}, it takes no lock. */
final class UserCodecInput extends InputStream implements DataInput {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final byte[] array;
    private final int end;
    private int at;

    UserCodecInput(ByteSlice content) {
        array = content.array();
        at = content.offset();
        end = at + content.length();
    }

    @Override
    public int available() {
        return end - at;
    }

    @Override
    public int read() {
        return at < end ? array[at++] & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = Math.min(length, available());
        readFully(bytes, offset, count);
        return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void readFully(byte[] bytes) throws IOException {
        readFully(bytes, 0, bytes.length);
    }

    @Override
    public void readFully(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        System.arraycopy(array, take(length), bytes, offset, length);
    }

    @Override
    public int skipBytes(int count) {
        int skipped = Math.max(0, Math.min(count, available()));
        at += skipped;
        return skipped;
    }

    @Override
    public boolean readBoolean() throws IOException {
        return readByte() != 0;
    }

    @Override
    public byte readByte() throws IOException {
        return array[take(1)];
    }

    @Override
    public int readUnsignedByte() throws IOException {
        return readByte() & 0xff;
    }

    @Override
    public short readShort() throws IOException {
        return (short) readUnsignedShort();
    }

    @Override
    public int readUnsignedShort() throws IOException {
        return (readUnsignedByte() << Byte.SIZE) | readUnsignedByte();
    }

    @Override
    public char readChar() throws IOException {
        return (char) readUnsignedShort();
    }

    @Override
    public int readInt() throws IOException {
        return (int) INTS.get(array, take(Integer.BYTES));
    }

    @Override
    public long readLong() throws IOException {
        return (long) LONGS.get(array, take(Long.BYTES));
    }

    @Override
    public float readFloat() throws IOException {
        return Float.intBitsToFloat(readInt());
    }

    @Override
    public double readDouble() throws IOException {
        return Double.longBitsToDouble(readLong());
    }

    @Override
    public @Nullable String readLine() {
        if (at == end) {
            return null;
        }
        int start = at;
        while (at < end && array[at] != '\n' && array[at] != '\r') {
            at++;
        }
        String line = new String(array, start, at - start, StandardCharsets.ISO_8859_1);
        if (read() == '\r' && at < end && array[at] == '\n') {
            at++;
        }
        return line;
    }

    @Override
    public String readUTF() throws IOException {
        return DataInputStream.readUTF(this);
    }

    /** Consumes this many bytes, and returns the position of the first. */
    private int take(int count) throws EOFException {
        if (count > end - at) {
            throw new EOFException();
        }
        at += count;
        return at - count;
    }
}
