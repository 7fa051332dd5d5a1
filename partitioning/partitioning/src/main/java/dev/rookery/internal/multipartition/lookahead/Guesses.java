package dev.rookery.internal.multipartition.lookahead;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.table.RowNames;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What a lookahead gives its handler in place of objects that have not arrived. A handler that has found a row tends to
 * throw if the next is absent, and one that creates rows tends to throw if the next exists. So a guess repeats the
 * run's last real read of the same kind: there is no object, or that read's object stands in.
 */
final class Guesses {
    private static final int MAX_STAND_INS_PER_SCAN = 16;

    private record Bounds(String from, String to, boolean descending) {}

    private record Scanned(String key, NavigableMap<String, ByteSlice> found) {}

    /** Both maps have at most one entry for each remote read of the run. */
    private final Map<String, ByteSlice> lastByKind = new HashMap<>();

    private final Map<Bounds, Scanned> lastByBounds = new HashMap<>();
    private final boolean usesStandIns;
    private int count;
    private boolean hasUsedStandIn;

    Guesses(boolean usesStandIns) {
        this.usesStandIns = usesStandIns;
    }

    /** Notes a real read. The encoding is empty if there was no object. */
    void note(String name, ByteSlice encoded) {
        lastByKind.put(kindOf(name), encoded);
    }

    void note(String key, NameRange range, NavigableMap<String, ByteSlice> found) {
        if (found.size() <= MAX_STAND_INS_PER_SCAN) {
            lastByBounds.put(boundsOf(range), new Scanned(key, new TreeMap<>(found)));
        }
    }

    /** An encoding, which is empty for no object. */
    ByteSlice get(String name) {
        count++;
        ByteSlice guess = usesStandIns ? lastByKind.getOrDefault(kindOf(name), ByteSlice.EMPTY) : ByteSlice.EMPTY;
        hasUsedStandIn |= guess.length() > 0;
        return guess;
    }

    /** The known start of the result if there is one, and otherwise what the same scan has found under another key. */
    NavigableMap<String, ByteSlice> scan(String key, NameRange range, NavigableMap<String, ByteSlice> known) {
        count++;
        Scanned last = usesStandIns && known.isEmpty() ? lastByBounds.get(boundsOf(range)) : null;
        if (last == null || last.key().equals(key) || last.found().size() > range.limit()) {
            return known;
        }
        hasUsedStandIn |= !last.found().isEmpty();
        return new TreeMap<>(last.found());
    }

    /** Whether the handler has ended soon after a stand-in, as one does that compares a row with its name. */
    boolean haveStandInsFailed() {
        return hasUsedStandIn && count < 4;
    }

    private static Bounds boundsOf(NameRange range) {
        return new Bounds(range.from(), range.to(), range.descending());
    }

    /** A row's table. For a named object such as {@code order/17}, what comes before its first digit or separator. */
    private static String kindOf(String name) {
        if (name.startsWith(RowNames.MARKER)) {
            return name.substring(0, Math.max(name.indexOf(':'), RowNames.MARKER.length()));
        }
        int end = 0;
        while (end < name.length() && name.charAt(end) >= 'A') {
            end++;
        }
        // A name that is one word, or a hexadecimal id, tells nothing about its kind.
        return name.isEmpty() ? "" : end == name.length() || isHexadecimal(name, end) ? "/" : name.substring(0, end);
    }

    private static boolean isHexadecimal(String name, int end) {
        return name.chars().limit(end).allMatch(HexFormat::isHexDigit);
    }
}
