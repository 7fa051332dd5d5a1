package dev.rookery.internal.util;

/** Makes untrusted text safe to include in a message or a log line. */
public final class MessageText {
    private static final int MAX_QUOTED_CHARS = 120;

    private MessageText() {}

    /** Quotes, escapes and truncates the text. */
    public static String quote(String text) {
        return '"' + line(truncate(text, MAX_QUOTED_CHARS)) + '"';
    }

    /** Escapes control characters, so that the text stays on one line. */
    public static String line(String text) {
        StringBuilder line = new StringBuilder();
        text.chars().forEach(c -> line.append(Character.isISOControl(c) ? "\\u%04x".formatted(c) : (char) c));
        return line.toString();
    }

    public static String truncate(String text, int maxChars) {
        return text.length() <= maxChars ? text : text.substring(0, maxChars - 3) + "...";
    }
}
