package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.store.NameRange;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * Where one transaction gets its encoded objects, and where its writes and events go. Reads give the state before the
 * transaction; its {@link WorkingSet} adds its own changes. The empty name stands for a key's own object. If a method
 * throws, the transaction fails, even if the handler catches the exception.
 */
public interface TransactionView {
    @Nullable
    ByteSlice get(String key, String name);

    /** The objects in the range, by name. The caller may change the map. */
    NavigableMap<String, ByteSlice> scan(String key, NameRange range);

    /** Stores an object, or with null removes one. */
    void set(String key, String name, @Nullable ByteSlice encoded);

    /** As {@link #set}, for the transaction's only write to an object whose encoding this view has given. */
    default void replace(String key, String name, ByteSlice given, ByteSlice encoded) {
        set(key, name, encoded);
    }

    void emit(Event event);

    /** How the transaction reaches the objects that stay decoded, or null if it must decode all objects itself. */
    default @Nullable InPlaceChanges inPlace() {
        return null;
    }

    /** Null unless the transaction follows the first release's rules. */
    default @Nullable RetainedInstances retained() {
        return null;
    }

    /** Null unless the run may become a lookahead. */
    default @Nullable LookaheadControl lookahead() {
        return null;
    }

    /** Whether this partition holds the key. */
    default boolean isLocal(String key) {
        return true;
    }

    /** The handler has returned, and all its writes have been set. */
    default void finish() {}

    /** Drops every write and event. */
    void undo();
}
