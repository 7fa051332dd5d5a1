package dev.rookery.internal.store;

/** Visits all objects of a store that nobody writes, a few at a time. For one thread at a time. */
public final class ObjectCursor {
    private static final int STEP_BYTES = 256 << 10;

    private final KeyValueReader entries;
    private byte[] from = EntryKeys.OBJECTS_START;
    private long bytesInStep;

    public ObjectCursor(KeyValueReader entries) {
        this.entries = entries;
    }

    /** Visits the next objects, and returns whether there may be more. */
    public boolean step(ObjectReader.Visitor visitor) {
        bytesInStep = 0;
        entries.scan(from, EntryKeys.OBJECTS_END, false, (entry, value) -> {
            ObjectId id = EntryKeys.idOf(entry);
            visitor.visit(id.key(), id.name(), value);
            from = EntryKeys.successor(entry);
            bytesInStep += entry.length + value.length();
            return bytesInStep < STEP_BYTES;
        });
        return bytesInStep >= STEP_BYTES;
    }
}
