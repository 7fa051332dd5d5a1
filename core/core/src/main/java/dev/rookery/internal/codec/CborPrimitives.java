package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.io.IOException;

/** Writes and reads CBOR's items (RFC 8949, section 3) for {@link FastCodecFactory}. A reader is for one thread. */
final class CborPrimitives {
    static final int UNSIGNED = 0x00;
    static final int NEGATIVE = 0x20;
    static final int BYTES = 0x40;
    static final int TEXT = 0x60;
    static final int ARRAY = 0x80;
    static final int OPEN_MAP = 0xbf;
    static final int FALSE = 0xf4;
    static final int TRUE = 0xf5;
    static final int NULL = 0xf6;
    static final int END = 0xff;

    /**
     * Smaller numbers fit in an item's first byte. This value and the next three mean that 1, 2, 4 or 8 bytes follow.
     */
    private static final int NUMBER_FOLLOWS = 24;

    private static final int TYPE_BITS = 0xe0;
    private static final int TAG = 0xc0;

    /** Registered as "stringref-namespace". */
    private static final int ALIASES_TAG = 256;

    private final byte[] array;
    private final int end;
    private int at;

    CborPrimitives(ByteSlice bytes) {
        array = bytes.array();
        at = bytes.offset();
        end = at + bytes.length();
    }

    /** An item's type with its value or length, in the fewest bytes. */
    static Encoder head(Encoder out, int type, long number) {
        if (number < NUMBER_FOLLOWS) {
            return out.octet(type + (int) number);
        }
        int power = number <= 0xff ? 0 : number <= 0xffff ? 1 : number <= 0xffff_ffffL ? 2 : 3;
        out.octet(type + NUMBER_FOLLOWS + power);
        for (int shift = Byte.SIZE * ((1 << power) - 1); shift >= 0; shift -= Byte.SIZE) {
            out.octet((int) (number >>> shift));
        }
        return out;
    }

    static Encoder string(Encoder out, int type, ByteSlice content) {
        return head(out, type, content.length()).raw(content);
    }

    /** Consumes the next byte if it has the given value. */
    boolean skip(int octet) {
        boolean found = at < end && (array[at] & 0xff) == octet;
        at += found ? 1 : 0;
        return found;
    }

    void expect(int octet) {
        FastPathMiss.unless(skip(octet));
    }

    void expect(ByteSlice expected) {
        FastPathMiss.unless(expected.equals(take(expected.length())));
    }

    void expectNoMore() {
        FastPathMiss.unless(at == end);
    }

    long integer() {
        return at < end && (array[at] & NEGATIVE) != 0 ? ~head(NEGATIVE) : head(UNSIGNED);
    }

    ByteSlice string(int type) {
        return take(length(type));
    }

    /** Reads a length, which must not exceed the remaining bytes. */
    int length(int type) {
        long length = head(type);
        FastPathMiss.unless(length <= end - at);
        return (int) length;
    }

    /**
     * Scans all items, and refuses the tag that lets later items refer to earlier strings. Jackson always honours that
     * tag, so a small command could decode to gigabytes. Other errors are left for Jackson to report.
     */
    void refuseAliases() throws IOException {
        while (at < end) {
            int first = octet();
            int type = first & TYPE_BITS;
            int small = first - type;
            long number = small < NUMBER_FOLLOWS ? small : 0;
            if (small >= NUMBER_FOLLOWS && small <= NUMBER_FOLLOWS + 3) {
                number = following(Math.min(1 << (small - NUMBER_FOLLOWS), end - at));
            }
            if (type == TAG && number == ALIASES_TAG) {
                throw new IOException("it has references to strings, which are not supported");
            }
            if (type == BYTES || type == TEXT) {
                at += (int) (number < 0 ? end - at : Math.min(number, end - at));
            }
        }
    }

    private long head(int type) {
        int first = octet() - type;
        FastPathMiss.unless(first >= 0 && first <= NUMBER_FOLLOWS + 3);
        if (first < NUMBER_FOLLOWS) {
            return first;
        }
        long number = following(1 << (first - NUMBER_FOLLOWS));
        FastPathMiss.unless(number >= 0);
        return number;
    }

    private long following(int bytes) {
        long number = 0;
        for (int left = bytes; left > 0; left--) {
            number = (number << Byte.SIZE) | octet();
        }
        return number;
    }

    private int octet() {
        FastPathMiss.unless(at < end);
        return array[at++] & 0xff;
    }

    private ByteSlice take(int length) {
        FastPathMiss.unless(length <= end - at);
        at += length;
        return new ByteSlice(array, at - length, length);
    }
}
