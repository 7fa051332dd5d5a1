package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.ObjectCodec;
import dev.rookery.internal.store.ObjectStore;
import java.util.Map;

/** Puts one snapshot's objects into an empty store, as they are. Objects that no schema describes are checked, and get the form that this version of the service gives them. */
final class ObjectLoader implements SnapshotSink {
    private final ObjectCodec codec;
    private boolean hasSchema;
    private final ObjectStore store;
    /** Until an object has migrated, no two names can be the same. */
    private boolean hasMigrated;

    ObjectLoader(ObjectCodec codec, boolean hasSchema, ObjectStore store) {
        this.codec = codec;
        this.hasSchema = hasSchema;
        this.store = store;
    }

    @Override
    public void format(int version) {
        hasSchema &= version > 1;
    }

    @Override
    public void object(String key, String name, ByteSlice encoded) {
        Map<String, ByteSlice> loaded =
                hasSchema ? Map.of(name, encoded) : codec.load(key, name, encoded, EncodingOrigin.STORAGE);
        hasMigrated |= !loaded.containsKey(name);

        loaded.forEach((newName, value) -> {
            if (hasMigrated) {
                codec.requireVacant(store.reader(), key, newName);
            }
            store.load(new ObjectStore.Write(key, newName, value));
        });
    }
}
