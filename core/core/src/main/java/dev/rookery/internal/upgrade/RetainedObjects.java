package dev.rookery.internal.upgrade;

import static java.util.Objects.requireNonNullElse;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.execution.Transaction;
import dev.rookery.internal.store.ObjectId;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.ObjectStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A partition's objects as the first release held them, where that is more than the store's bytes: the instances that
 * commands have touched, and the encodings that mark immutable collections. It has at most one entry for each object.
 */
final class RetainedObjects {
    /**
     * @param instance null until a command needs it, and for a linked class
     * @param encoded what the instance is decoded from. Once there is an instance, only its class's name counts.
     * @param stored the store's bytes; null if today's rules change the object in place too
     */
    record Entry(
            @Nullable PRObject instance,
            ByteSlice encoded,
            @Nullable ByteSlice stored) {}

    private final Supplier<ObjectStore> store;
    private final Consumer<String> onDifference;
    private final Map<ObjectId, Entry> entries = new LinkedHashMap<>();

    RetainedObjects(Supplier<ObjectStore> store, Consumer<String> onDifference) {
        this.store = store;
        this.onDifference = onDifference;
    }

    /** Today's encoding of the instance, or null if it has none. */
    static @Nullable ByteSlice encode(PRObject instance) {
        try {
            return TypeCodec.stored(instance.getClass()).encodeNamed(instance);
        } catch (CodecException e) {
            return null;
        }
    }

    ObjectReader reader() {
        return store.get().reader();
    }

    /** The object's entry, unless a move or another partition's command has since removed the object from the store. */
    @Nullable
    Entry find(ObjectId id) {
        Entry entry = entries.get(id);
        // The cache comes first, since the reader would encode an object that is changed in place.
        if (entry != null
                && store.get().decoded().get(id.key(), id.name()) == null
                && reader().get(id.key(), id.name()) == null) {
            release(id);
            return null;
        }
        return entry;
    }

    void put(ObjectId id, Entry entry) {
        entries.put(id, entry);
    }

    void remove(ObjectId id) {
        entries.remove(id);
    }

    /** Takes an object that no command of this partition has written. */
    void replace(String key, String name, ByteSlice original, ByteSlice restored) {
        ObjectId id = new ObjectId(key, name);
        release(id);
        if (!original.equals(restored)) {
            entries.put(id, new Entry(null, original.copy(), restored));
        }
    }

    void compareWithStore() {
        for (ObjectId id : List.copyOf(entries.keySet())) {
            Entry entry = find(id);
            if (entry != null && entry.instance() != null) {
                compare(id, entry.instance(), storedOrNull(id));
            }
        }
    }

    /** The first release sent the instance's value to another partition, and today's rules send the store's bytes. */
    private void release(ObjectId id) {
        Entry entry = entries.remove(id);
        if (entry != null && entry.instance() != null && entry.stored() != null) {
            compare(id, entry.instance(), entry.stored());
        }
    }

    private @Nullable ByteSlice storedOrNull(ObjectId id) {
        try {
            return requireNonNullElse(reader().get(id.key(), id.name()), ByteSlice.EMPTY);
        } catch (CodecException changedInPlace) {
            return null;
        }
    }

    private void compare(ObjectId id, PRObject instance, @Nullable ByteSlice stored) {
        if (!Objects.equals(encode(instance), stored)) {
            onDifference.accept("The " + instance.getClass().getSimpleName() + " at "
                    + Transaction.describe(id.key(), id.name())
                    + " would now have another value: a command changed it without writing it, as through a value"
                    + " that it shared with another object.");
        }
    }
}
