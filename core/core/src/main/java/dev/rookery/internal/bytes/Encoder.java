package dev.rookery.internal.bytes;

import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Writes the primitives of every Rookery format into a growing array. {@link Decoder} reads them. */
public final class Encoder {
    private static final int MAX_NUMBER_BYTES = 10;

    private byte[] array;
    private int size;

    /** How many bytes {@link #raw} has left out, in an encoder that only measures. It is negative in any other. */
    private int omitted = -1;

    public Encoder() {
        this(64);
    }

    public Encoder(int expectedBytes) {
        array = new byte[expectedBytes];
    }

    /** How many bytes {@link #number} writes. */
    public static int sizeOf(long value) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros(value | 1)) / 7;
    }

    /** How many bytes {@link #text} writes. */
    public static int sizeOf(String text) {
        int bytes = sizeOf(text.length()) + text.length();
        for (int i = 0; i < text.length(); i++) {
            bytes += text.charAt(i) < 0x80 ? 0 : sizeOf(text.charAt(i)) - 1;
        }
        return bytes;
    }

    /** Calls the writer twice: to measure without copying its slices, and to fill an array of exactly that size. */
    public static byte[] toExactArray(Consumer<Encoder> writer) {
        Encoder measure = new Encoder();
        measure.omitted = 0;
        writer.accept(measure);
        Encoder out = new Encoder(measure.size + measure.omitted);
        writer.accept(out);
        return out.array;
    }

    /** A variable-length integer: seven bits to a byte, lowest first. */
    public Encoder number(long value) {
        if (array.length - size < MAX_NUMBER_BYTES) {
            reserve(sizeOf(value));
        }
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            array[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        array[size++] = (byte) rest;
        return this;
    }

    /** The lowest eight bits. */
    public Encoder octet(int value) {
        reserve(1);
        array[size++] = (byte) value;
        return this;
    }

    public Encoder flag(boolean value) {
        return number(value ? 1 : 0);
    }

    /** A count, then each UTF-16 unit as a number. Unlike UTF-8, this preserves unpaired surrogates. */
    public Encoder text(String text) {
        int length = text.length();
        number(length);
        reserve(length);
        int i = 0;
        for (; i < length && text.charAt(i) < 0x80; i++) {
            array[size + i] = (byte) text.charAt(i);
        }
        size += i;
        for (; i < length; i++) {
            number(text.charAt(i));
        }
        return this;
    }

    /** A length, then the bytes. */
    public Encoder bytes(ByteSlice bytes) {
        return number(bytes.length()).raw(bytes);
    }

    public Encoder raw(ByteSlice bytes) {
        if (omitted >= 0) {
            omitted += bytes.length();
            return this;
        }
        reserve(bytes.length());
        System.arraycopy(bytes.array(), bytes.offset(), array, size, bytes.length());
        size += bytes.length();
        return this;
    }

    /** A count, then each item. */
    public <T> Encoder list(Collection<T> items, BiConsumer<T, Encoder> writer) {
        number(items.size());
        items.forEach(item -> writer.accept(item, this));
        return this;
    }

    public int size() {
        return size;
    }

    /** Empties the encoder. Later writes overwrite the slices that {@link #done} has returned. */
    public Encoder clear() {
        size = 0;
        return this;
    }

    /** What has been written so far, without a copy. */
    public ByteSlice done() {
        return new ByteSlice(array, 0, size);
    }

    private void reserve(int bytes) {
        if (array.length - size < bytes) {
            array = Arrays.copyOf(array, Math.max(2 * array.length, size + bytes + 2 * MAX_NUMBER_BYTES));
        }
    }
}
