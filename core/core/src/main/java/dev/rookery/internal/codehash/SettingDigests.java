package dev.rookery.internal.codehash;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A short hash for the name of each of a service's settings. It only serves to tell an operator which settings differ:
 * whether any do is for the {@link BuildId} to say.
 */
public record SettingDigests(SortedMap<String, Integer> byName) {
    public static final SettingDigests NONE = new SettingDigests(Collections.emptySortedMap());

    static final int MAX_NAMES = 256;

    private static final int MAX_NAME_CHARS = 100;
    private static final int MAX_LISTED_CHARS = 300;
    private static final int MAX_DIGEST = 0xFFFF;

    /** Stands for all names beyond the limit. */
    private static final String OTHERS = "other settings";

    static SettingDigests of(SortedMap<String, Long> hashes) {
        SortedMap<String, Integer> digests = new TreeMap<>();
        hashes.forEach((name, hash) -> digests.merge(
                digests.size() < MAX_NAMES - 1 ? name.substring(0, Math.min(name.length(), MAX_NAME_CHARS)) : OTHERS,
                (int) Hashes.of(hash, 0) & MAX_DIGEST,
                (one, other) -> (one + other) & MAX_DIGEST));
        return new SettingDigests(digests);
    }

    /** The names of all settings, as part of a sentence. */
    public String describe() {
        return describe(byName.keySet());
    }

    /** The names of the settings that differ, as part of a sentence. */
    public String describeDifference(SettingDigests other) {
        return describe(Stream.concat(byName.keySet().stream(), other.byName.keySet().stream())
                .distinct()
                .filter(name -> !byName.getOrDefault(name, -1).equals(other.byName.get(name)))
                .toList());
    }

    /** An upper bound on the bytes that {@link #write} writes. */
    public int size() {
        return 2
                + byName.keySet().stream()
                        .mapToInt(name -> Encoder.sizeOf(name) + 3)
                        .sum();
    }

    public void write(Encoder out) {
        out.list(byName.entrySet(), (entry, to) -> to.text(entry.getKey()).number(entry.getValue()));
    }

    public static SettingDigests read(Decoder in) {
        List<Map.Entry<String, Integer>> entries =
                in.list(MAX_NAMES, from -> Map.entry(from.text(), from.upTo(MAX_DIGEST)));
        SortedMap<String, Integer> digests = new TreeMap<>();
        entries.forEach(entry -> digests.put(entry.getKey(), entry.getValue()));
        return new SettingDigests(digests);
    }

    private static String describe(Collection<String> names) {
        String all = names.isEmpty() ? "values that have no name of their own" : String.join(", ", names);
        return all.length() <= MAX_LISTED_CHARS
                ? all
                : all.substring(0, all.lastIndexOf(", ", MAX_LISTED_CHARS)) + " and more";
    }
}
