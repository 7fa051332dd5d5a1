package dev.rookery.benchmarks;

import java.util.Locale;
import java.util.stream.Stream;

/** Builds HTML or SVG. Every value that is put into it is escaped. */
public final class Markup {
    private final StringBuilder text = new StringBuilder();

    /** Adds a line, as {@link String#format} does. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
    public void add(String format, Object... values) {
        Object[] escaped = Stream.of(values)
                .map(value -> value instanceof Number ? value : escape(value.toString()))
                .toArray();
        addVerbatim(String.format(Locale.ROOT, format, escaped));
    }

    /** Adds what is markup already. */
    public void addVerbatim(String markup) {
        text.append(markup).append('\n');
    }

    @Override
    public String toString() {
        return text.toString();
    }

    private static String escape(String value) {
        return value.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;")
                .replaceAll("\\p{Cntrl}", " ");
    }
}
