package dev.rookery.internal.store;

import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The key and name of an object, which may not exist. */
public record ObjectId(String key, String name) {
    /**
     * The objects to prefetch: those that the footprint names, and the unnamed object of each key that it lists in
     * full.
     */
    public static List<ObjectId> namedBy(Footprint footprint) {
        List<Footprint.Entry> entries = footprint.entries();
        List<ObjectId> named = new ArrayList<>(entries.size());
        for (Footprint.Entry entry : entries) {
            ObjectId next = new ObjectId(entry.key(), Objects.requireNonNullElse(entry.name(), ""));
            // Entries are sorted, so a whole key is directly before its unnamed object.
            if (named.isEmpty() || !named.get(named.size() - 1).equals(next)) {
                named.add(next);
            }
        }
        return named;
    }
}
