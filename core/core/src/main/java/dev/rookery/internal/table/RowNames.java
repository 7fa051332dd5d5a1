package dev.rookery.internal.table;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the stored name of a row tells without its table's declaration. */
public final class RowNames {
    /** Starts the name of every row. No user's named object starts with it, but a timer may. */
    public static final String MARKER = "\uFFFF\2";

    static final String TABLE = "[A-Za-z0-9._-]{1,64}";
    static final int CHECKSUM_CHARS = 4;

    private static final Pattern HEADER = Pattern.compile(MARKER + "(" + TABLE + "):([A-Za-z]+):");
    private static final int MAX_SHOWN_CHARS = 200;
    /** More than fit into {@link #MAX_SHOWN_CHARS}. */
    private static final int MAX_SHOWN_ENTRIES = 32;
    /** A longer name comes from a footprint that no table made, and could take long to read. */
    private static final int MAX_READ_CHARS = 8192;

    private RowNames() {}

    /** The table that an object's name belongs to, or null if it is not the name of a row. */
    public static @Nullable String tableOf(String name) {
        int end = name.startsWith(MARKER) ? name.indexOf(':') : -1;
        return end < 0 ? null : name.substring(MARKER.length(), end);
    }

    /** An object's name for a message: {@code the name "a"}, or {@code the name (101.5, 7) of the table "bids"}. */
    public static String describe(String name) {
        String components = componentsOf(name);
        return "the name "
                + (components == null
                        ? MessageText.quote(name)
                        : components + " of the table " + MessageText.quote(requireNonNull(tableOf(name))));
    }

    /** The start of a footprint for a message, with a row as in {@code writes IBM/bids[(101.5, 7)]}. */
    public static String describe(Footprint footprint) {
        String shown = footprint.coversEverything()
                ? footprint.toString()
                : footprint.entries().stream()
                        .limit(MAX_SHOWN_ENTRIES)
                        .map(RowNames::describe)
                        .toList()
                        .toString();
        return MessageText.line(MessageText.truncate(shown, MAX_SHOWN_CHARS));
    }

    private static String describe(Footprint.Entry entry) {
        String name = entry.name();
        String components = name == null ? null : componentsOf(name);
        return name == null || components == null
                ? entry.toString()
                : new Footprint.Entry(entry.key(), tableOf(name) + "[" + components + "]", entry.writes()).toString();
    }

    /** Null if the name is not that of a row. A client can put any text into a footprint. */
    private static @Nullable String componentsOf(String name) {
        List<Object> values = name.length() > MAX_READ_CHARS ? null : valuesOf(name);
        if (values == null) {
            return null;
        }
        StringJoiner shown = values.size() == 1 ? new StringJoiner("") : new StringJoiner(", ", "(", ")");
        values.forEach(value ->
                shown.add(value instanceof String text ? MessageText.quote(text) : MessageText.line(value.toString())));
        return MessageText.truncate(shown.toString(), MAX_SHOWN_CHARS);
    }

    /** The components of a row's name, each as the widest class of its kind; null if the name is not that of a row. */
    public static @Nullable List<Object> valuesOf(String name) {
        Matcher header = HEADER.matcher(name);
        try {
            return header.lookingAt() ? values(name, header) : null;
        } catch (RuntimeException notARow) {
            return null;
        }
    }

    private static List<Object> values(String name, Matcher header) {
        String codes = header.group(2);
        NameReader in = new NameReader(name, header.end() + (codes.length() == 1 ? 0 : CHECKSUM_CHARS));
        List<Object> values = new ArrayList<>();
        boolean descending = false;
        for (int index = 0; index < codes.length(); index++) {
            if (Character.isUpperCase(codes.charAt(index)) != descending) {
                descending = !descending;
                in.invert();
            }
            values.add(ScalarType.withCode(Character.toLowerCase(codes.charAt(index)))
                    .read(in));
        }
        in.expectEnd();
        return values;
    }
}
