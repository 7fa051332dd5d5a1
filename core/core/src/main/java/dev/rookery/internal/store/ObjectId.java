package dev.rookery.internal.store;

import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Objects;

/** The key and name of an object, which may not exist. */
public record ObjectId(String key, String name) {
    /**
     * The objects to prefetch: those that the footprint names, and the unnamed object of each key that it lists in
     * full.
     */
    public static List<ObjectId> namedBy(Footprint footprint) {
        return footprint.entries().stream()
                .map(entry -> new ObjectId(entry.key(), Objects.requireNonNullElse(entry.name(), "")))
                .distinct()
                .toList();
    }
}
