package dev.rookery.internal.store;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The {@link DecodedObject}s that were used last. Thread-safe. */
public final class DecodedObjectCache {
    private static final int MAX_OBJECTS = 4096;
    /** Of their encodings. A decoded object takes several times as much. The object used last stays at any size. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 64;

    private final KeyValueStore entries;
    private final ConcurrentNavigableMap<byte[], DecodedObject> byEntry =
            new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

    /** The bytes that each object counts for, least recently used first. Guarded by this cache's lock. */
    private final Map<DecodedObject, Integer> byUse = new LinkedHashMap<>();

    private long bytes;

    DecodedObjectCache(KeyValueStore entries) {
        this.entries = entries;
    }

    public @Nullable DecodedObject get(String key, String name) {
        return byEntry.isEmpty() ? null : byEntry.get(EntryKeys.object(key, name));
    }

    /** Wraps an object that has just been decoded from its entry. No other command sees it until it is {@linkplain #keep kept}. */
    public DecodedObject wrap(String key, String name, PRObject object, ByteSlice stored) {
        return new DecodedObject(EntryKeys.object(key, name), object, stored, entries);
    }

    /** Keeps the object for later commands, and evicts others. The caller's command must still hold the key. */
    public void keep(DecodedObject object) {
        DecodedObject other = byEntry.putIfAbsent(object.entry, object);
        if (other != null && !other.equals(object)) {
            // Another reader has decoded the same bytes.
            return;
        }
        object.markUsed();
        for (DecodedObject victim : use(object, object.storedBytes())) {
            try {
                evict(victim);
            } catch (CodecException staysUntilRepaired) {
                // Snapshots report the object.
            }
        }
    }

    /** Writes the object back and drops it, unless a command is changing it. */
    public void evict(DecodedObject object) {
        synchronized (object) {
            if (object.writeBack()) {
                drop(object);
            }
        }
    }

    /** Call before a command that comes after the snapshot replaces or removes this object. */
    void preserve(String key, String name, CopyOnWriteSnapshot snapshot) {
        DecodedObject object = get(key, name);
        if (object != null) {
            object.preserve(snapshot);
        }
    }

    /** Drops the object, if any, of an entry that is being replaced or removed. */
    void remove(byte[] entry) {
        DecodedObject object = byEntry.get(entry);
        if (object != null) {
            object.discard();
            drop(object);
        }
    }

    void writeBack(byte[] entry) {
        DecodedObject object = byEntry.get(entry);
        if (object != null) {
            object.writeBack();
        }
    }

    void writeBack(byte[] from, byte[] to) {
        if (!byEntry.isEmpty()) {
            byEntry.subMap(from, to).values().forEach(DecodedObject::writeBack);
        }
    }

    synchronized void clear() {
        byEntry.clear();
        byUse.clear();
        bytes = 0;
    }

    /** Marks the object as used last, and returns the objects that no longer fit. */
    private synchronized List<DecodedObject> use(DecodedObject object, int size) {
        uncount(object);
        byUse.put(object, size);
        bytes += size;
        List<DecodedObject> victims = new ArrayList<>(0);
        while (byUse.size() > MAX_OBJECTS || (bytes > MAX_BYTES && byUse.size() > 1)) {
            DecodedObject victim = byUse.keySet().iterator().next();
            uncount(victim);
            victims.add(victim);
        }
        return victims;
    }

    private void drop(DecodedObject object) {
        byEntry.remove(object.entry, object);
        uncount(object);
    }

    private synchronized void uncount(DecodedObject object) {
        Integer size = byUse.remove(object);
        bytes -= size == null ? 0 : size;
    }
}
