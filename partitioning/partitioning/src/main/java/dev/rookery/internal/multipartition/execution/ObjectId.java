package dev.rookery.internal.multipartition.execution;

import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Objects;

/** Where an object is, or would be. */
public record ObjectId(String key, String name) {
    /** The objects that go ahead: those that a footprint names, and each whole key's own. */
    static List<ObjectId> namedBy(Footprint footprint) {
        return footprint.entries().stream()
                .map(entry -> new ObjectId(entry.key(), Objects.requireNonNullElse(entry.name(), "")))
                .distinct()
                .toList();
    }
}
