package dev.rookery.internal.store;

import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;

/**
 * Has a store load the objects that the next few commands name. A look-up in a large store is mostly a wait for main
 * memory, and the processor can wait for many at once. It changes nothing. For one thread.
 */
public final class Prefetcher {
    /** More would evict each other from the processor's cache before they are used. */
    private static final int MAX_OBJECTS = 128;

    private final KeyValueStore entries;
    private final int maxObjects;
    private final List<byte[]> keys = new ArrayList<>();

    /** A store that is not in memory ignores prefetches, so it gets none. */
    Prefetcher(KeyValueStore entries, boolean isInMemory) {
        this.entries = entries;
        this.maxObjects = isInMemory ? MAX_OBJECTS : 0;
    }

    public void add(Footprint footprint) {
        List<Footprint.Entry> named = footprint.entries();
        for (int i = 0; i < named.size() && keys.size() < maxObjects; i++) {
            String name = named.get(i).name();
            keys.add(EntryKeys.object(named.get(i).key(), name == null ? "" : name));
        }
    }

    /** Loads what has been added since the last call. */
    public void load() {
        if (keys.size() > 1) {
            entries.prefetch(keys);
        }
        keys.clear();
    }
}
