package dev.rookery.internal.multipartition.lookahead;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.store.NameRange;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What lookaheads have found out about the state before one command: single objects, and ranges of names whose objects
 * are all here. A range so proves that its other names have no object.
 */
final class KnownObjects {
    /**
     * The known start of a scan's result, which the caller may change.
     *
     * @param rest the scan that would give the other objects, or null if there are none
     */
    record Scan(
            NavigableMap<String, ByteSlice> found, @Nullable NameRange rest) {}

    private static final class OfKey {
        /** An encoding is empty where there is no object. */
        final Map<String, ByteSlice> singles = new LinkedHashMap<>();

        /** Each range's end, by its start. The ranges do not touch. */
        final NavigableMap<String, String> ranges = new TreeMap<>();

        final NavigableMap<String, ByteSlice> inRanges = new TreeMap<>();
    }

    private final Map<String, OfKey> byKey = new LinkedHashMap<>();

    /** The object's encoding, which is empty if there is no object; null if that is not known. */
    @Nullable
    ByteSlice get(String key, String name) {
        OfKey known = byKey.get(key);
        if (known == null) {
            return null;
        }
        ByteSlice single = known.singles.get(name);
        if (single != null || name.isEmpty()) {
            return single;
        }
        Map.Entry<String, String> range = known.ranges.floorEntry(name);
        return range != null && name.compareTo(range.getValue()) < 0
                ? known.inRanges.getOrDefault(name, ByteSlice.EMPTY)
                : null;
    }

    Scan scan(String key, NameRange range) {
        NavigableMap<String, ByteSlice> found = new TreeMap<>();
        if (range.isEmpty() || range.limit() == 0) {
            return new Scan(found, null);
        }
        OfKey known = byKey.get(key);
        Map.Entry<String, String> first = known == null
                ? null
                : range.descending() ? known.ranges.lowerEntry(range.to()) : known.ranges.floorEntry(range.from());
        if (known == null || first == null || !hasStartOf(range, first.getValue())) {
            return new Scan(found, range);
        }
        String from = max(range.from(), first.getKey());
        String to = range.to().compareTo(first.getValue()) < 0 ? range.to() : first.getValue();
        NavigableMap<String, ByteSlice> objects = known.inRanges.subMap(from, true, to, false);
        for (Map.Entry<String, ByteSlice> object :
                (range.descending() ? objects.descendingMap() : objects).entrySet()) {
            found.put(object.getKey(), object.getValue());
            if (found.size() == range.limit()) {
                return new Scan(found, null);
            }
        }
        int left = range.limit() - found.size();
        NameRange rest = range.descending()
                ? new NameRange(range.from(), from, left, true)
                : new NameRange(to, range.to(), left, false);
        return new Scan(found, rest.isEmpty() ? null : rest);
    }

    /** Adds one object. An empty encoding says that there is none. */
    void add(String key, String name, ByteSlice encoded) {
        of(key).singles.put(name, encoded);
    }

    /** Adds all objects with names from {@code from} (inclusive) to {@code to} (exclusive). */
    void add(String key, String from, String to, Map<String, ByteSlice> objects) {
        OfKey known = of(key);
        known.inRanges.putAll(objects);
        Map.Entry<String, String> before = known.ranges.floorEntry(from);
        String start = before != null && before.getValue().compareTo(from) >= 0 ? before.getKey() : from;
        Map<String, String> touched = known.ranges.subMap(start, true, to, true);
        String end = to;
        for (String other : touched.values()) {
            end = max(end, other);
        }
        touched.clear();
        known.ranges.put(start, end);
    }

    ByteSlice encode() {
        Encoder out = new Encoder();
        byKey.forEach((key, known) -> out.text(key)
                .list(known.singles.entrySet(), KnownObjects::write)
                .list(known.inRanges.entrySet(), KnownObjects::write)
                .list(
                        known.ranges.entrySet(),
                        (range, to) -> to.text(range.getKey()).text(range.getValue())));
        return out.done();
    }

    /** Adds what another instance has {@linkplain #encode encoded}. */
    void addAll(ByteSlice encoded) {
        for (Decoder in = new Decoder(encoded); in.hasMore(); ) {
            String key = in.text();
            read(in, of(key).singles);
            read(in, of(key).inRanges);
            for (int left = in.count(); left > 0; left--) {
                add(key, in.text(), in.text(), Map.of());
            }
        }
    }

    /** Whether a known range, which begins no later than the scan does, reaches that far. */
    private static boolean hasStartOf(NameRange scan, String end) {
        return scan.descending() ? scan.to().compareTo(end) <= 0 : scan.from().compareTo(end) < 0;
    }

    private OfKey of(String key) {
        return byKey.computeIfAbsent(key, unused -> new OfKey());
    }

    private static void write(Map.Entry<String, ByteSlice> object, Encoder out) {
        out.text(object.getKey()).bytes(object.getValue());
    }

    private static void read(Decoder in, Map<String, ByteSlice> objects) {
        for (int left = in.count(); left > 0; left--) {
            objects.put(in.text(), in.bytes());
        }
    }

    private static String max(String a, String b) {
        return a.compareTo(b) > 0 ? a : b;
    }
}
