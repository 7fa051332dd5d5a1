package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes CBOR's items into a growing array, and holds the state of one encoding. For one thread. */
final class CborWriter {
    /** The room that is left after a large string, for the fields that follow it. */
    static final int SPARE_BYTES = 128;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final int MAX_HEAD_BYTES = 9;
    private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

    /** Longer text is copied faster by the JDK, in spite of the extra array. */
    private static final int MAX_SHORT_TEXT_CHARS = 32;

    /** Null unless the bytes are for the check of an old log. */
    @Nullable
    FirstReleaseEncoding firstRelease;

    private final @Nullable ReferenceResolver references;
    private boolean verifies;
    private byte[] array;
    private int size;
    private int depth;

    /** @param verifies whether codecs must make sure that what they write decodes to the same value */
    CborWriter(byte[] array, @Nullable ReferenceResolver references, boolean verifies) {
        this.array = array;
        this.references = references;
        this.verifies = verifies;
    }

    /** The bytes of a few items that are the same for all values of a type. */
    static byte[] bytesOf(Consumer<CborWriter> items) {
        CborWriter out = new CborWriter(new byte[32], null, false);
        items.accept(out);
        return out.written().toArray();
    }

    @Nullable
    ReferenceResolver references() {
        return references;
    }

    boolean verifies() {
        return verifies;
    }

    /**
     * Writes a value, and fails unless its bytes decode to a value with the same bytes. Call only if {@link #verifies}.
     */
    void writeVerified(ValueCodec codec, Object value) {
        // This check covers all that the value holds.
        verifies = false;
        int start = size;
        codec.writeValue(value, this);
        int end = size;
        CborReader in = new CborReader(new ByteSlice(array, start, end - start), references, UnknownFields.KEEP, false);
        codec.write(codec.readValue(in), this);
        if (!Arrays.equals(array, start, end, array, end, size)) {
            throw ValueException.holds(
                    "a value that would come back as another value",
                    "make its constructor or Codec keep what it is given, and do not change what a set or a key holds");
        }
        size = end;
        verifies = true;
    }

    /**
     * Writes an item, or returns its fault and stays usable. Nesting that is too deep still throws, since going on
     * through a cycle could take exponential time.
     */
    <T extends @Nullable Object> @Nullable ValueException tryWrite(Consumer<T> writer, T item) {
        int depthBefore = depth;
        boolean verifiedBefore = verifies;
        try {
            writer.accept(item);
            return null;
        } catch (ValueException fault) {
            if (depth > Cbor.MAX_DEPTH) {
                throw fault;
            }
            depth = depthBefore;
            verifies = verifiedBefore;
            return fault;
        }
    }

    int size() {
        return size;
    }

    /** What has been written, without a copy. */
    ByteSlice written() {
        return new ByteSlice(array, 0, size);
    }

    /** Removes and returns all that was written from this position on. */
    byte[] cut(int start) {
        byte[] tail = Arrays.copyOfRange(array, start, size);
        size = start;
        return tail;
    }

    /** Counts a level of nesting, until {@link #leave}. */
    void enter() {
        if (++depth > Cbor.MAX_DEPTH) {
            throw ValueException.tooDeep();
        }
    }

    void leave() {
        depth--;
    }

    /** Starts an array or a map that {@link #close} ends. */
    void open(int type) {
        enter();
        octet(type + Cbor.INDEFINITE);
    }

    void close() {
        octet(Cbor.BREAK);
        leave();
    }

    /** An item's type with its value or length, in the fewest bytes. */
    void head(int type, long number) {
        reserve(MAX_HEAD_BYTES);
        if (number < Cbor.NUMBER_FOLLOWS) {
            array[size++] = (byte) (type + number);
        } else {
            int power = number <= 0xff ? 0 : number <= 0xffff ? 1 : number <= 0xffff_ffffL ? 2 : 3;
            array[size] = (byte) (type + Cbor.NUMBER_FOLLOWS + power);
            LONGS.set(array, size + 1, number << (Long.SIZE - (Byte.SIZE << power)));
            size += 1 + (1 << power);
        }
    }

    void flag(boolean value) {
        octet(value ? Cbor.TRUE : Cbor.FALSE);
    }

    void integer(long value) {
        head(value < 0 ? Cbor.NEGATIVE : Cbor.UNSIGNED, value < 0 ? ~value : value);
    }

    /** Every NaN gets the same bits, since those of {@code 0.0 / 0} depend on the processor. */
    void float32(float value) {
        octet(Cbor.FLOAT);
        fourBytes(Float.floatToIntBits(value));
    }

    void float64(double value) {
        octet(Cbor.DOUBLE);
        eightBytes(Double.doubleToLongBits(value));
    }

    void bytes(byte[] content) {
        head(Cbor.BYTES, content.length);
        raw(content);
    }

    /** CBOR's text cannot hold an unpaired surrogate, which {@code substring} may produce. Such a string is bytes. */
    void text(String text) {
        if (text.length() <= MAX_SHORT_TEXT_CHARS && tryAscii(text)) {
            return;
        }
        if (isWellFormed(text)) {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            head(Cbor.TEXT, utf8.length);
            raw(utf8);
        } else {
            bytes(new Encoder().text(text).done().toArray());
        }
    }

    static boolean isWellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return StandardCharsets.UTF_8.newEncoder().canEncode(text);
            }
        }
        return true;
    }

    /** Starts a byte string of unknown length. Returns the argument of {@link #endBytes}. */
    int startBytes() {
        // The head of most values takes two bytes, so their content need not move.
        reserve(2);
        size += 2;
        return size;
    }

    void endBytes(int contentStart) {
        int length = size - contentStart;
        int following = length < Cbor.NUMBER_FOLLOWS ? 0 : length <= 0xff ? 1 : length <= 0xffff ? 2 : 4;
        if (following != 1) {
            reserve(following);
            System.arraycopy(array, contentStart, array, contentStart + following - 1, length);
            size += following - 1;
        }
        int at = contentStart - 2;
        array[at++] = (byte) (Cbor.BYTES + (following == 0 ? length : Cbor.NUMBER_FOLLOWS + following / 2));
        for (int left = following - 1; left >= 0; left--) {
            array[at++] = (byte) (length >>> (Byte.SIZE * left));
        }
    }

    void octet(int value) {
        reserve(1);
        array[size++] = (byte) value;
    }

    void fourBytes(int value) {
        reserve(Integer.BYTES);
        INTS.set(array, size, value);
        size += Integer.BYTES;
    }

    void eightBytes(long value) {
        reserve(Long.BYTES);
        LONGS.set(array, size, value);
        size += Long.BYTES;
    }

    void raw(byte[] bytes) {
        raw(bytes, 0, bytes.length);
    }

    void raw(byte[] bytes, int offset, int length) {
        reserve(length);
        System.arraycopy(bytes, offset, array, size, length);
        size += length;
    }

    private boolean tryAscii(String text) {
        int start = size;
        int length = text.length();
        head(Cbor.TEXT, length);
        reserve(length);
        int allBits = 0;
        for (int i = 0; i < length; i++) {
            char next = text.charAt(i);
            allBits |= next;
            array[size + i] = (byte) next;
        }
        size = allBits < 0x80 ? size + length : start;
        return allBits < 0x80;
    }

    private void reserve(int bytes) {
        if (array.length - size < bytes) {
            grow((long) size + bytes);
        }
    }

    private void grow(long needed) {
        if (needed > MAX_ARRAY_BYTES) {
            throw ValueException.ofWhole("takes over 2 GiB; split it into several objects");
        }
        array = Arrays.copyOf(
                array, (int) Math.min(MAX_ARRAY_BYTES, Math.max(2L * array.length, needed + SPARE_BYTES)));
    }
}
