package dev.rookery.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.rookery.Prefix;
import dev.rookery.internal.util.MessageText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Turns the typed names of one table's rows into the names of objects, and back. Those sort by {@link String#compareTo}
 * as the typed names do. Each starts with the table's {@link #header}, which holds the form of the name, so that no
 * other form can be read as this one. Immutable.
 */
public final class NameFormat<N> {
    /** One scalar of a name. The type of an enum is the word {@code enum} and its constants, with bars between. */
    public record Component(String path, String type, boolean isDescending) {
        /** Whether every name that has the stored component is read as it was written. */
        public boolean reads(Component stored, boolean isAlone) {
            List<String> integers = List.of("Byte", "Short", "Integer", "Long");
            return isDescending == stored.isDescending
                    && (isAlone || path.equals(stored.path))
                    && ((type + "|").startsWith(stored.type + "|")
                            || (type.equals("Double") && stored.type.equals("Float"))
                            || (integers.contains(stored.type)
                                    && integers.indexOf(type) > integers.indexOf(stored.type)));
        }
    }

    /** Sorts after every digit. A name or a prefix with this appended is above all names that start with it. */
    public static final char ABOVE = NameWriter.MAX_DIGIT + 1;

    private final String table;
    private final Class<N> type;
    private final NamePart root;
    private final String header;

    /** Whether reading a name runs a constructor, or reads an exponent. */
    private final boolean mayBeUnreadable;

    /** An {@link IllegalArgumentException} says why there can be no such table. */
    public NameFormat(String table, Class<N> type) {
        if (!table.matches(RowNames.TABLE)) {
            throw new IllegalArgumentException("A table cannot be called " + MessageText.quote(table)
                    + "; use 1 to 64 ASCII letters, digits, dots, dashes or underscores.");
        }
        this.table = table;
        this.type = type;
        mayBeUnreadable = type.isRecord() || type == BigDecimal.class;
        root = NamePart.of(type, "The name of a row of " + MessageText.quote(table), "", false, List.of());
        List<NamePart.Scalar> scalars = root.scalars().toList();
        String codes = scalars.stream().map(part -> String.valueOf(part.code())).collect(joining());
        header = RowNames.MARKER + table + ':' + codes + ':' + (scalars.size() == 1 ? "" : checksumOfPaths(scalars));
    }

    public String table() {
        return table;
    }

    public Class<N> type() {
        return type;
    }

    /** What the names of all the table's rows start with, and no other name. */
    public String header() {
        return header;
    }

    /** The scalars of a name, in the order in which they are written. */
    public List<Component> components() {
        return root.scalars()
                .map(part -> new Component(
                        part.path().replaceFirst("^\\.", ""),
                        part.type().isEnum()
                                ? Stream.of(part.type().getEnumConstants())
                                        .map(constant -> ((Enum<?>) constant).name())
                                        .collect(joining("|", "enum|", ""))
                                : part.type().getSimpleName(),
                        part.descending()))
                .toList();
    }

    public String encode(N name) {
        NameWriter out = new NameWriter(header);
        root.write(name, out);
        return out.done();
    }

    /** What the encodings of all names with these leading components start with, and no others. */
    public String encodePrefix(Prefix prefix) {
        NameWriter out = new NameWriter(header);
        Deque<Object> components = new ArrayDeque<>(prefix.components());
        if (!components.isEmpty()) {
            root.writeLeading(components, out);
        }
        if (!components.isEmpty()) {
            throw new IllegalArgumentException(
                    "The prefix has more components than the name of a row of " + MessageText.quote(table) + ".");
        }
        return out.done();
    }

    /** The reverse of {@link #encode}. A {@link RuntimeException} says why this format cannot read the name. */
    @SuppressWarnings("unchecked") // The root reads the type, or its box if it is primitive, where Class.cast fails.
    public N decode(String encoded) {
        if (!encoded.startsWith(header)) {
            throw new IllegalArgumentException("The components of " + type.getSimpleName()
                    + " differ from the stored ones in type, direction, name or order.");
        }
        NameReader in = new NameReader(encoded, header.length());
        Object name = root.read(in);
        in.expectEnd();
        return (N) name;
    }

    /** Throws an {@link IllegalArgumentException} unless {@link #decode} gives a name that has this encoding. */
    public void requireReadable(String encoded) {
        if (!mayBeUnreadable) {
            return;
        }
        String again;
        try {
            again = encode(decode(encoded));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    unreadable()
                            + "a number in it is out of range, or its constructor refuses what is read back, such as a decimal without trailing zeros.",
                    e);
        }
        if (!again.equals(encoded)) {
            throw new IllegalArgumentException(unreadable() + "its constructor changes it.");
        }
    }

    private String unreadable() {
        return "The name of a row of " + MessageText.quote(table) + " would not come back: ";
    }

    /** Tells two forms apart that differ only in which component is where. */
    private static String checksumOfPaths(List<NamePart.Scalar> scalars) {
        CRC32C checksum = new CRC32C();
        checksum.update(scalars.stream()
                .map(NamePart.Scalar::path)
                .collect(joining(","))
                .getBytes(UTF_8));
        byte[] bytes = ByteBuffer.allocate(Integer.BYTES)
                .putInt((int) checksum.getValue())
                .array();
        return Base64.getUrlEncoder().encodeToString(bytes).substring(0, RowNames.CHECKSUM_CHARS);
    }
}
