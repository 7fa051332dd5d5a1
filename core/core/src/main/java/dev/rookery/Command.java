package dev.rookery;

import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * A request to a service, usually a record. It is encoded as CBOR under its simple class name; see {@link WireName} and
 * {@link Encoded} to change either.
 *
 * @param <R> the type of its result, or {@link Void}
 */
public interface Command<R extends @Nullable Object> {
    /**
     * The keys that the command may read and write. The default covers all keys: it is always correct, but the command
     * then runs alone and goes to every partition. A command that accesses a key outside its footprint fails.
     */
    default Footprint footprint() {
        return Footprint.everything();
    }

    /**
     * Whether the command runs unchecked while a store is {@linkplain StoreFullException full}. By default a command
     * then fails if it grows the state, and an {@link Independent} command fails if it writes. Return true for a command
     * that adds little and is needed to make room, such as one that opens a session. The answer must follow from the
     * command's fields alone.
     */
    default boolean runsWhenFull() {
        return false;
    }

    /**
     * Whether the handler may run on guesses. A command that keeps reading objects of other partitions is run ahead to
     * find out what else it reads. In such a run, an object that has not arrived seems to be absent, or to equal
     * another row of its table. The run is undone, whatever it returns or throws, and is stopped if it loops over
     * calls to the library. Return false if inconsistent values could make the handler loop without such a call, or
     * exhaust the heap. Scattered remote rows then cost up to a round trip each. The answer must follow from the
     * command's fields alone.
     */
    default boolean runsOnGuesses() {
        return true;
    }
}
