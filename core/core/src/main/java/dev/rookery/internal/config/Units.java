package dev.rookery.internal.config;

import dev.rookery.internal.util.MessageText;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers as people write them in settings and options. An {@link IllegalArgumentException} shows the right form. */
public final class Units {
    // Few enough digits that no product overflows.
    private static final Pattern QUANTITY = Pattern.compile("([0-9]{1,9}) ?([A-Za-z]*)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Map<String, Long> BYTES =
            Map.of("b", 1L, "kb", 1000L, "kib", 1L << 10, "mb", 1_000_000L, "mib", 1L << 20);

    private Units() {}

    public static Duration duration(String text) {
        return Duration.ofMillis(
                parse(text, MILLIS, "a duration; write a whole number and ms, s, m, h or d, as in 30s"));
    }

    public static int bytes(String text) {
        long bytes = parse(text, BYTES, "a size; write a whole number and B, kB, KiB, MB or MiB, as in 4MiB");
        if (bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    MessageText.quote(text) + " is too large; a size must be under 2048MiB.");
        }
        return (int) bytes;
    }

    /** A size that may be in gigabytes. */
    public static long largeBytes(String text) {
        Map<String, Long> units = new HashMap<>(BYTES);
        units.putAll(Map.of("gb", 1_000_000_000L, "gib", 1L << 30));
        return parse(text, units, "a size; write a whole number and B, kB, KiB, MB, MiB, GB or GiB, as in 4GiB");
    }

    /** Parses a percentage into a fraction. */
    static double share(String text) {
        if (!text.matches("[0-9]{1,4}(\\.[0-9]{1,6})? ?%")) {
            throw new IllegalArgumentException(
                    MessageText.quote(text) + " is not a share; write a percentage, as in 20%.");
        }
        return Double.parseDouble(text.replace("%", "")) / 100;
    }

    static int count(String text) {
        return (int) parse(text, Map.of("", 1L), "a count; write up to nine digits and nothing else");
    }

    private static long parse(String text, Map<String, Long> units, String expected) {
        Matcher quantity = QUANTITY.matcher(text);
        Long unit = quantity.matches() ? units.get(quantity.group(2).toLowerCase(Locale.ROOT)) : null;
        if (unit == null) {
            throw new IllegalArgumentException(MessageText.quote(text) + " is not " + expected + ".");
        }
        return Long.parseLong(quantity.group(1)) * unit;
    }
}
