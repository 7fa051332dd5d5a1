package dev.rookery.internal.table;

import static dev.rookery.internal.table.NameWriter.DIGIT_BITS;
import static dev.rookery.internal.table.NameWriter.END;
import static dev.rookery.internal.table.NameWriter.ESCAPE;
import static dev.rookery.internal.table.NameWriter.MAX_DIGIT;
import static dev.rookery.internal.table.NameWriter.WIDE;
import static dev.rookery.internal.table.NameWriter.ZERO;

import java.math.BigDecimal;
import java.math.BigInteger;

/** Reads what a {@link NameWriter} wrote. Other input fails with a {@link RuntimeException}, or gives some value. */
final class NameReader {
    /** A whole number with at most this many trailing zeros is read with the scale 0: 100, not 1E+2. */
    private static final int MAX_PLAIN_ZEROS = 64;

    private final String name;
    private int position;
    private int mask;

    NameReader(String name, int position) {
        this.name = name;
        this.position = position;
    }

    void invert() {
        mask ^= MAX_DIGIT;
    }

    int digit() {
        if (position >= name.length() || name.charAt(position) > MAX_DIGIT) {
            throw malformed();
        }
        return name.charAt(position++) ^ mask;
    }

    long integer() {
        int first = digit();
        long value = first < ZERO ? -1 : 0;
        for (int digits = first < ZERO ? ZERO - 1 - first : first - ZERO; digits > 0; digits--) {
            value = (value << DIGIT_BITS) | digit();
        }
        return value;
    }

    String text() {
        StringBuilder text = new StringBuilder();
        for (int first = digit(); first != END; first = digit()) {
            if (first >= WIDE) {
                text.append((char) (((first - WIDE) << (2 * DIGIT_BITS)) | (digit() << DIGIT_BITS) | digit()));
            } else {
                text.append((char) (first == ESCAPE ? digit() : first));
            }
        }
        return text.toString();
    }

    BigDecimal decimal() {
        int sign = digit() - 1;
        if (sign == 0) {
            return BigDecimal.ZERO;
        }
        int outer = mask;
        if (sign < 0) {
            invert();
        }
        long exponent = integer();
        StringBuilder places = new StringBuilder();
        for (int pair = digit(); pair != END; pair = digit()) {
            places.append((pair - 1) / 10).append((pair - 1) % 10);
        }
        mask = outer;
        if (places.charAt(places.length() - 1) == '0') {
            places.setLength(places.length() - 1);
        }
        BigInteger magnitude = new BigInteger(places.toString());
        BigDecimal value =
                new BigDecimal(sign < 0 ? magnitude.negate() : magnitude, Math.toIntExact(places.length() - exponent));
        return value.scale() < 0 && value.scale() >= -MAX_PLAIN_ZEROS ? value.setScale(0) : value;
    }

    void expectEnd() {
        if (position != name.length()) {
            throw malformed();
        }
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException("The name is malformed.");
    }
}
