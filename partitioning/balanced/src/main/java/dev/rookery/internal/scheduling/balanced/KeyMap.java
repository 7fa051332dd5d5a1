package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.Sharding;
import java.util.HashMap;
import java.util.Map;

/**
 * The partition map of Luiz and Mendizabal, from keys to workers. It lists only keys whose worker is not the worker
 * that their hash gives. Immutable.
 */
final class KeyMap {

    private final int workers;
    /** A {@link HashMap} stays fast when a client picks keys that collide. */
    private final Map<String, Integer> listed = new HashMap<>();

    KeyMap(int workers, Map<String, Integer> owners) {
        this.workers = workers;
        owners.forEach((key, owner) -> {
            if (owner != Sharding.shardOf(key, workers)) {
                listed.put(key, owner);
            }
        });
    }

    int workers() {
        return workers;
    }

    int ownerOf(String key) {
        Integer owner = listed.get(key);
        return owner == null ? Sharding.shardOf(key, workers) : owner;
    }
}
