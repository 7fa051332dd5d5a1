package dev.rookery.internal.graph.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * Scans the integers of a text line by line, and skips comment lines. It never buffers a whole line, so a line may be
 * of any length.
 */
final class NumberScanner {
    private static final int END = -1;
    private static final int MAX_FIELD_BYTES = 40;
    private static final int LOOK_AHEAD_BYTES = 1024;

    /**
     * A row that starts with a spreadsheet's error value, in any language, such as {@code #N/A,2} or
     * {@code #REF!;#REF!}.
     */
    private static final Pattern ERROR_ROW = Pattern.compile(
            "#(\\p{Lu}+/[\\p{Lu}0]!?|[¡¿]?[\\p{Lu}_.]{3,}[!?]|NV|##+(?=[\\t,;]\\d))([\\h,;\"]+([-#\\d].*)?)?");

    private final InputStream in;
    private final GraphFormat format;
    private final String source;
    private final byte[] buffer = new byte[1 << 16];
    private int position;
    private int filled;
    private final byte[] field = new byte[MAX_FIELD_BYTES];
    private long line;

    NumberScanner(InputStream in, GraphFormat format, String source) throws IOException {
        this.in = in;
        this.format = format;
        this.source = source;
        filled = in.readNBytes(buffer, 0, buffer.length);
        if (new String(buffer, 0, Math.min(3, filled), UTF_8).equals("\uFEFF")) {
            position = 3;
        }
    }

    long line() {
        return line;
    }

    /** Skips the rest of this line. Returns false at the end of the text. */
    boolean nextLine() throws IOException {
        do {
            if (line > 0) {
                skipLine();
            }
            if (peek() == END) {
                return false;
            }
            line++;
        } while (atComment());
        return true;
    }

    boolean nextFilledLine() throws IOException {
        while (nextLine()) {
            if (hasNext()) {
                return true;
            }
        }
        return false;
    }

    /** Whether this line has another field. */
    boolean hasNext() throws IOException {
        while (separates(peek())) {
            position++;
        }
        return !endsLine(peek());
    }

    /** Returns the rest of this line without consuming it, or only the start if the rest is long. */
    String restOfLine() throws IOException {
        if (filled - position < LOOK_AHEAD_BYTES) {
            System.arraycopy(buffer, position, buffer, 0, filled - position);
            filled -= position;
            position = 0;
            filled += in.readNBytes(buffer, filled, buffer.length - filled);
        }
        int end = position;
        while (end < Math.min(filled, position + LOOK_AHEAD_BYTES) && !endsLine(buffer[end] & 0xFF)) {
            end++;
        }
        return new String(buffer, position, end - position, UTF_8);
    }

    /**
     * Reads a weight in any decimal notation, such as {@code 3.000e+00}. Empty if it is not an integer in the range of
     * edge weights.
     */
    OptionalInt nextDecimalWeight() throws IOException {
        int length = hasNext() ? readField() : 0;
        try {
            int weight = new BigDecimal(new String(field, 0, length, UTF_8)).intValueExact();
            return weight < 0 || length == field.length ? OptionalInt.empty() : OptionalInt.of(weight);
        } catch (NumberFormatException | ArithmeticException notAWeight) {
            return OptionalInt.empty();
        }
    }

    /** Reads an integer field. {@code what} names the field in error messages. */
    long next(String what, long min, long max) throws IOException, BadGraphException {
        if (!hasNext()) {
            throw bad(what + " is missing");
        }
        int length = readField();
        // Programs that keep all weights as fractions write 3 as 3.0.
        int digits = length > 2 && field[length - 2] == '.' && field[length - 1] == '0' ? length - 2 : length;
        long value = length == field.length ? -1 : 0;
        for (int i = 0; i < digits && value >= 0; i++) {
            int digit = field[i] - '0';
            value = digit < 0 || digit > 9 || value > Long.MAX_VALUE / 10 ? -1 : 10 * value + digit;
        }
        if (value < min || value > max) {
            String text = new String(field, 0, length, UTF_8);
            if (text.chars().anyMatch(c -> Character.isISOControl(c) || c == 0xFFFD)) {
                throw bad("this is not plain text; unpack the file, or save it as UTF-8");
            }
            String range = "from " + min + (max == Long.MAX_VALUE ? " to 2^63 - 1" : " to " + max);
            throw bad(what + " must be a whole number " + range + ", not \"" + text + "\"");
        }
        return value;
    }

    BadGraphException bad(String cause) {
        return bad(Math.max(1, line), cause);
    }

    BadGraphException bad(long atLine, String cause) {
        return new BadGraphException(
                source + ", line " + atLine + ": " + cause + " (read as " + format.description() + ").");
    }

    private boolean atComment() throws IOException {
        return hasNext()
                && (peek() == '%'
                        || (peek() == '#' && !ERROR_ROW.matcher(restOfLine()).matches()));
    }

    private int readField() throws IOException {
        int length = 0;
        while (length < field.length && !separates(peek()) && !endsLine(peek())) {
            field[length++] = buffer[position++];
        }
        return length;
    }

    private void skipLine() throws IOException {
        while (!endsLine(peek())) {
            position++;
        }
        if (peek() == '\r') {
            position++;
        }
        if (peek() == '\n') {
            position++;
        }
    }

    private boolean separates(int c) {
        return c == ' ' || c == '\t' || (format == GraphFormat.EDGES && (c == ',' || c == ';' || c == '"'));
    }

    private static boolean endsLine(int c) {
        return c == '\n' || c == '\r' || c == END;
    }

    private int peek() throws IOException {
        if (position == filled) {
            position = 0;
            filled = in.readNBytes(buffer, 0, buffer.length);
        }
        return filled == 0 ? END : buffer[position] & 0xFF;
    }
}
