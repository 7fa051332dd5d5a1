package dev.rookery.internal.crossing;

import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Objects;

/** Where an object is, or would be. */
record Place(String key, String name) {
    /** The objects that go ahead: those that a footprint names, and each whole key's own. */
    static List<Place> namedBy(Footprint footprint) {
        return footprint.entries().stream()
                .map(entry -> new Place(entry.key(), Objects.requireNonNullElse(entry.name(), "")))
                .distinct()
                .toList();
    }
}
