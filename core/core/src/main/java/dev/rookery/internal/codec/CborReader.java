package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads CBOR's items, and holds the state of one decoding. For one thread. It checks each length against the bytes that
 * are left before anything is allocated, and fails only with a {@link ValueException}.
 */
final class CborReader {
    /** What {@link #open} returns for an array or a map that ends with a break. */
    static final int UNTIL_BREAK = -1;

    static final int NO_TAG = -1;

    private static final int END_OF_INPUT = -1;

    /** Set where this replica alone decides whether a command is refused. See {@link HashCollisions}. */
    boolean limitsCollisions;

    /**
     * Set for bytes that were made from JSON. No annotation has given them another form (see {@link MigratingCodec}), and
     * their maps may not repeat a key.
     */
    boolean isFromJson;

    private final @Nullable ReferenceResolver references;
    private final UnknownFields unknownFields;
    private final boolean limitsNumbers;
    private final byte[] array;
    private final int end;
    private int at;
    private int depth;

    CborReader(
            ByteSlice bytes,
            @Nullable ReferenceResolver references,
            UnknownFields unknownFields,
            boolean limitsNumbers) {
        this.array = bytes.array();
        this.at = bytes.offset();
        this.end = at + bytes.length();
        this.references = references;
        this.unknownFields = unknownFields;
        this.limitsNumbers = limitsNumbers;
    }

    @Nullable
    ReferenceResolver references() {
        return references;
    }

    UnknownFields unknownFields() {
        return unknownFields;
    }

    boolean limitsNumbers() {
        return limitsNumbers;
    }

    void checkNumberLength(int length) {
        if (limitsNumbers && length > Cbor.MAX_NUMBER_LENGTH) {
            throw ValueException.numberTooLong();
        }
    }

    int position() {
        return at;
    }

    void rewind(int position) {
        at = position;
    }

    ByteSlice since(int position) {
        return new ByteSlice(array, position, at - position);
    }

    void expectEnd() {
        if (at != end) {
            throw ValueException.ofWhole("has bytes after its end");
        }
    }

    /** The next byte, which is not consumed; negative at the end. */
    int peek() {
        return at < end ? array[at] & 0xff : END_OF_INPUT;
    }

    boolean isNext(int type) {
        return (peek() & Cbor.TYPE_BITS) == type;
    }

    boolean isIntegerNext() {
        return isNext(Cbor.UNSIGNED) || isNext(Cbor.NEGATIVE);
    }

    /** Consumes the next byte if it has the given value. */
    boolean skip(int octet) {
        boolean found = peek() == octet;
        at += found ? 1 : 0;
        return found;
    }

    /** Consumes the next bytes if they are the given ones. */
    boolean skip(byte[] expected) {
        int length = expected.length;
        boolean found = length <= end - at && Arrays.equals(array, at, at + length, expected, 0, length);
        at += found ? length : 0;
        return found;
    }

    /** Consumes the next tag if it is the given one. */
    boolean skipTag(int tag) {
        int start = at;
        boolean found = tag() == tag;
        at = found ? at : start;
        return found;
    }

    /** Consumes a tag, or returns {@link #NO_TAG}. */
    long tag() {
        long tag = isNext(Cbor.TAG) ? head(Cbor.TAG, "a tag") : NO_TAG;
        if (tag == Cbor.STRING_REFERENCES_TAG) {
            throw ValueException.ofWhole("has references to strings, which are not supported");
        }
        return tag;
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

    /** Enters an array or a map. Returns its number of elements or entries, or {@link #UNTIL_BREAK}. */
    int open(int type) {
        enter();
        return count(type);
    }

    /** As {@link #open}, without counting a level. */
    int count(int type) {
        return skip(type + Cbor.INDEFINITE) ? UNTIL_BREAK : length(type, type == Cbor.MAP ? "a map" : "an array");
    }

    /** Whether an array or a map has more, after this many elements or entries. It consumes the break. */
    boolean hasMore(int count, int done) {
        return count == UNTIL_BREAK ? !skip(Cbor.BREAK) : done < count;
    }

    boolean flag() {
        if (skip(Cbor.TRUE)) {
            return true;
        }
        if (skip(Cbor.FALSE)) {
            return false;
        }
        throw unexpected("a boolean");
    }

    long integer() {
        return isNext(Cbor.NEGATIVE) ? ~head(Cbor.NEGATIVE, "an integer") : head(Cbor.UNSIGNED, "an integer");
    }

    long integer(long least, long most) {
        long value = integer();
        if (value < least || value > most) {
            throw ValueException.holds("an integer that is out of its type's range");
        }
        return value;
    }

    int int32() {
        return (int) integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    double float64() {
        if (skip(Cbor.DOUBLE)) {
            return Double.longBitsToDouble(following(Long.BYTES));
        }
        if (skip(Cbor.FLOAT)) {
            return Float.intBitsToFloat((int) following(Integer.BYTES));
        }
        throw unexpected("a number");
    }

    ByteSlice bytes() {
        return string(Cbor.BYTES, "bytes");
    }

    /** The reverse of {@link CborWriter#text}. */
    String text() {
        if (isNext(Cbor.BYTES)) {
            return textOfUnits(bytes());
        }
        ByteSlice utf8 = string(Cbor.TEXT, "text");
        String text = new String(utf8.array(), utf8.offset(), utf8.length(), StandardCharsets.UTF_8);
        // U+FFFD may have replaced bytes that are not valid UTF-8.
        if (text.indexOf('\uFFFD') >= 0 && !utf8.equals(ByteSlice.of(text.getBytes(StandardCharsets.UTF_8)))) {
            throw ValueException.holds("text that is not UTF-8");
        }
        return text;
    }

    static String textOfUnits(ByteSlice units) {
        try {
            return new Decoder(units).text();
        } catch (MalformedException e) {
            throw ValueException.holds("bytes where text belongs");
        }
    }

    /**
     * Skips any item, within the limits that hold for decoding. Returns whether the first release could have written
     * it.
     */
    boolean skipItem() {
        boolean isOld = true;
        long tag = NO_TAG;
        while (isNext(Cbor.TAG)) {
            tag = tag();
            isOld &= tag < Cbor.PLAIN_FIELDS_TAG;
        }
        int type = peek() & Cbor.TYPE_BITS;
        switch (type) {
            case Cbor.UNSIGNED, Cbor.NEGATIVE -> integer();
            case Cbor.TEXT -> text();
            case Cbor.BYTES -> {
                int length = bytes().length();
                checkNumberLength(tag == Cbor.POSITIVE_BIGNUM_TAG || tag == Cbor.NEGATIVE_BIGNUM_TAG ? length : 0);
            }
            case Cbor.ARRAY, Cbor.MAP -> isOld &= skipContainer(type);
            default -> {
                if (skip(Cbor.UNDEFINED)) {
                    return false;
                }
                if (!skip(Cbor.NULL) && !skip(Cbor.TRUE) && !skip(Cbor.FALSE)) {
                    float64();
                }
            }
        }
        return isOld;
    }

    ValueException unexpected(String expected) {
        // For its own message, if this is the tag of references to strings.
        int start = at;
        tag();
        at = start;
        return at < end ? ValueException.holds("something else where " + expected + " belongs") : truncated();
    }

    private boolean skipContainer(int type) {
        // The array of a number or a date is no level of nesting for the codecs.
        if (depth++ > Cbor.MAX_DEPTH) {
            throw ValueException.tooDeep();
        }
        boolean isOld = true;
        int count = count(type);
        for (int done = 0; hasMore(count, done); done++) {
            isOld &= skipItem();
            isOld &= type == Cbor.ARRAY || skipItem();
        }
        leave();
        return isOld;
    }

    private ByteSlice string(int type, String expected) {
        if (!skip(type + Cbor.INDEFINITE)) {
            return take(length(type, expected));
        }
        Encoder chunks = new Encoder();
        while (!skip(Cbor.BREAK)) {
            chunks.raw(take(length(type, expected)));
        }
        return chunks.done();
    }

    private int length(int type, String expected) {
        long length = head(type, expected);
        if (length > end - at) {
            throw truncated();
        }
        return (int) length;
    }

    private long head(int type, String expected) {
        int small = peek() - type;
        if (small < 0 || small > Cbor.NUMBER_FOLLOWS + 3) {
            throw type == Cbor.TAG ? ValueException.holds("a malformed tag") : unexpected(expected);
        }
        at++;
        long number = small < Cbor.NUMBER_FOLLOWS ? small : following(1 << (small - Cbor.NUMBER_FOLLOWS));
        if (number < 0) {
            throw ValueException.holds("an integer that is out of its type's range");
        }
        return number;
    }

    private long following(int bytes) {
        if (bytes > end - at) {
            throw truncated();
        }
        long number = 0;
        for (int left = bytes; left > 0; left--) {
            number = (number << Byte.SIZE) | (array[at++] & 0xff);
        }
        return number;
    }

    private ByteSlice take(int length) {
        at += length;
        return new ByteSlice(array, at - length, length);
    }

    private static ValueException truncated() {
        return ValueException.ofWhole("ends too early");
    }
}
