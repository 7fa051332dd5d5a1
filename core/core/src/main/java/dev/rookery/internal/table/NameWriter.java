package dev.rookery.internal.table;

import java.math.BigDecimal;
import java.util.Arrays;

/**
 * Appends values to a row's name as digits, which are characters from 0 to 127. The digits of two values compare as the
 * values do, and neither is a prefix of the other. So values can follow one another, and inverting each digit reverses
 * the order. {@link NameReader} reads them.
 */
final class NameWriter {
    static final int DIGIT_BITS = 7;
    static final int MAX_DIGIT = 0x7F;
    /** The first digit of the integer 0. That of any other integer is further from it the more digits follow. */
    static final int ZERO = 0x40;

    static final int END = 0;
    /** Precedes the characters 0 and 1 of a text. */
    static final int ESCAPE = 1;
    /** A character of a text from this one on takes three digits, of which the first is at least this one. */
    static final int WIDE = 0x7B;

    private static final int MAX_DIGITS = 4096;
    private static final int SPARE_DIGITS = 12;

    /** Not a {@code StringBuilder}, which would start with a byte for each character, and copy itself at the header. */
    private char[] name;

    private int length;
    private final int maxLength;
    private int mask;

    NameWriter(String header) {
        length = header.length();
        name = new char[length + SPARE_DIGITS];
        header.getChars(0, length, name, 0);
        maxLength = header.length() + MAX_DIGITS;
    }

    /** Reverses the order of the values that follow, or restores it. */
    void invert() {
        mask ^= MAX_DIGIT;
    }

    void digit(int digit) {
        if (length == maxLength) {
            throw tooLong();
        }
        if (length == name.length) {
            name = Arrays.copyOf(name, 2 * length);
        }
        name[length++] = (char) (digit ^ mask);
    }

    void integer(long value) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value);
        int digits = (bits + DIGIT_BITS - 1) / DIGIT_BITS;
        digit(value < 0 ? ZERO - 1 - digits : ZERO + digits);
        for (int index = digits - 1; index >= 0; index--) {
            digit((int) (value >> (DIGIT_BITS * index)) & MAX_DIGIT);
        }
    }

    void text(String text) {
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            if (next <= ESCAPE) {
                digit(ESCAPE);
            } else if (next >= WIDE) {
                digit(WIDE + (next >> (2 * DIGIT_BITS)));
                digit((next >> DIGIT_BITS) & MAX_DIGIT);
            }
            digit(next & MAX_DIGIT);
        }
        digit(END);
    }

    /** Writes the sign, then the exponent and the decimal places of the magnitude as 0.ddd times a power of ten. */
    void decimal(BigDecimal value) {
        digit(value.signum() + 1);
        if (value.signum() == 0) {
            return;
        }
        // Printing a huge number takes long, so refuse it first.
        if (value.unscaledValue().bitLength() > DIGIT_BITS * MAX_DIGITS) {
            throw tooLong();
        }
        String places = value.unscaledValue().abs().toString();
        int end = places.length();
        while (places.charAt(end - 1) == '0') {
            end--;
        }
        int outer = mask;
        if (value.signum() < 0) {
            invert();
        }
        integer((long) places.length() - value.scale());
        for (int index = 0; index < end; index += 2) {
            int second = index + 1 < end ? places.charAt(index + 1) - '0' : 0;
            digit(1 + 10 * (places.charAt(index) - '0') + second);
        }
        digit(END);
        mask = outer;
    }

    String done() {
        return new String(name, 0, length);
    }

    private static IllegalArgumentException tooLong() {
        return new IllegalArgumentException(
                "A row's name takes over " + MAX_DIGITS + " bytes; keep long values in the row itself.");
    }
}
