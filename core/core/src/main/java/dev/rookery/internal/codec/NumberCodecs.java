package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * The forms of numbers. A reader also takes the forms of narrower types, since a field's type may have been widened.
 */
final class NumberCodecs {
    private static final int MAX_DOUBLE_DIGITS = 17;

    private NumberCodecs() {}

    /** A negative number is written as its magnitude, as by the first release. RFC 8949 would subtract one. */
    static void writeBigInteger(BigInteger value, CborWriter out) {
        out.head(Cbor.TAG, value.signum() < 0 ? Cbor.NEGATIVE_BIGNUM_TAG : Cbor.POSITIVE_BIGNUM_TAG);
        out.bytes(value.abs().toByteArray());
    }

    static void writeBigDecimal(BigDecimal value, CborWriter out) {
        startDecimal(value.scale(), out);
        BigInteger unscaled = value.unscaledValue();
        if (unscaled.bitLength() < Long.SIZE) {
            writeMantissa(unscaled.longValue(), out);
        } else {
            writeBigInteger(unscaled, out);
        }
    }

    /** Writes all of a decimal but its unscaled value. */
    static void startDecimal(int scale, CborWriter out) {
        out.head(Cbor.TAG, Cbor.DECIMAL_TAG);
        out.head(Cbor.ARRAY, 2);
        out.integer(-scale);
    }

    /** One that is no {@code int} takes eight bytes, as in the first release, even if four would do. */
    static void writeMantissa(long value, CborWriter out) {
        if (value == (int) value) {
            out.integer(value);
        } else {
            out.octet((value < 0 ? Cbor.NEGATIVE : Cbor.UNSIGNED) + Cbor.NUMBER_FOLLOWS + 3);
            out.eightBytes(value < 0 ? ~value : value);
        }
    }

    static boolean isNext(CborReader in) {
        int tag = in.peek() - Cbor.TAG;
        return in.isIntegerNext() || isFloatNext(in) || (tag >= Cbor.POSITIVE_BIGNUM_TAG && tag <= Cbor.DECIMAL_TAG);
    }

    static long readLong(CborReader in) {
        return in.isNext(Cbor.TAG) ? readBigInteger(in).longValueExact() : in.integer();
    }

    static double readDouble(CborReader in) {
        return isFloatNext(in) ? in.float64() : readBigDecimal(in).doubleValue();
    }

    /** It refuses a decimal, or the few bytes of 1e99999 would become that many digits. */
    static BigInteger readBigInteger(CborReader in) {
        boolean isNegative = in.skipTag(Cbor.NEGATIVE_BIGNUM_TAG);
        if (!isNegative && !in.skipTag(Cbor.POSITIVE_BIGNUM_TAG)) {
            return BigInteger.valueOf(in.integer());
        }
        ByteSlice magnitude = in.bytes();
        in.checkNumberLength(magnitude.length());
        return new BigInteger(isNegative ? -1 : 1, magnitude.array(), magnitude.offset(), magnitude.length());
    }

    static BigDecimal readBigDecimal(CborReader in) {
        if (isFloatNext(in)) {
            return shortestDecimal(in.float64());
        }
        if (!in.skipTag(Cbor.DECIMAL_TAG)) {
            return new BigDecimal(readBigInteger(in));
        }
        if (!in.skip(Cbor.ARRAY + 2)) {
            throw in.unexpected("a decimal's exponent and mantissa");
        }
        int scale = -in.int32();
        return in.isIntegerNext() ? BigDecimal.valueOf(in.integer(), scale) : new BigDecimal(readBigInteger(in), scale);
    }

    private static boolean isFloatNext(CborReader in) {
        return in.peek() == Cbor.DOUBLE || in.peek() == Cbor.FLOAT;
    }

    /** As {@code BigDecimal.valueOf}, whose digits depend on the version of Java. */
    private static BigDecimal shortestDecimal(double value) {
        BigDecimal exact = new BigDecimal(value);
        boolean isPlain = value == 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7);
        BigDecimal rounded = exact;
        for (int digits = 1; digits <= MAX_DOUBLE_DIGITS; digits++) {
            rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
            if (rounded.doubleValue() == value) {
                break;
            }
        }
        if (isPlain) {
            return rounded.setScale(Math.max(1, rounded.scale()));
        }
        return rounded.precision() == 1 ? rounded.setScale(rounded.scale() + 1) : rounded;
    }
}
