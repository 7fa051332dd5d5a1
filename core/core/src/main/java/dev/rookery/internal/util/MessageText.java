package dev.rookery.internal.util;

/** Makes text from outside fit for a message or a log line. */
public final class MessageText {
    private static final int MAX_QUOTED_CHARS = 120;

    private MessageText() {}

    /** In quotes, on one line, and short. */
    public static String quote(String text) {
        return '"' + line(cut(text, MAX_QUOTED_CHARS)) + '"';
    }

    /** With control characters escaped. */
    public static String line(String text) {
        StringBuilder line = new StringBuilder();
        text.chars().forEach(c -> line.append(Character.isISOControl(c) ? "\\u%04x".formatted(c) : (char) c));
        return line.toString();
    }

    public static String cut(String text, int maxChars) {
        return text.length() <= maxChars ? text : text.substring(0, maxChars - 3) + "...";
    }
}
