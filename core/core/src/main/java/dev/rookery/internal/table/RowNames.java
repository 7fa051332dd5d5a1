package dev.rookery.internal.table;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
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
        Matcher header = HEADER.matcher(name);
        if (name.length() > MAX_READ_CHARS || !header.lookingAt()) {
            return null;
        }
        try {
            return MessageText.truncate(components(name, header), MAX_SHOWN_CHARS);
        } catch (RuntimeException notARow) {
            return null;
        }
    }

    private static String components(String name, Matcher header) {
        String codes = header.group(2);
        boolean single = codes.length() == 1;
        NameReader in = new NameReader(name, header.end() + (single ? 0 : CHECKSUM_CHARS));
        StringJoiner shown = single ? new StringJoiner("") : new StringJoiner(", ", "(", ")");
        boolean descending = false;
        for (int index = 0; index < codes.length(); index++) {
            if (Character.isUpperCase(codes.charAt(index)) != descending) {
                descending = !descending;
                in.invert();
            }
            Object value = ScalarType.withCode(Character.toLowerCase(codes.charAt(index)))
                    .read(in);
            shown.add(value instanceof String text ? MessageText.quote(text) : MessageText.line(value.toString()));
        }
        in.expectEnd();
        return shown.toString();
    }
}
