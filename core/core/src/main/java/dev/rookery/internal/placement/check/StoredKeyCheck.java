package dev.rookery.internal.placement.check;

import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Refuses a loaded snapshot or checkpoint that has a key which this replica's oracle puts elsewhere. Later keys are
 * checked as they are written, by {@link LoggedRouting}.
 *
 * <p>A disk store remembers the hash of the oracle that all its keys were checked with. While that hash is the same,
 * only some keys are checked, for an oracle that reads a setting as it runs.
 */
public final class StoredKeyCheck {
    /** The {@link KeySample} lacks the keys that have moved here, or that the first release wrote. */
    private static final int FIRST_KEYS = 64;

    private final int partition;
    private final Placement placement;
    private final ObjectStore store;
    private final ObjectReader reader;
    private final List<KeySample.Entry> sample;

    /** Call on the event loop, before any command has run on the store. */
    public StoredKeyCheck(int partition, Placement placement, ObjectStore store, KeySample sample) {
        this.partition = partition;
        this.placement = placement;
        this.store = store;
        this.reader = store.reader();
        this.sample = sample.entries();
    }

    /** Reads the store, so it is not for the event loop. A {@link ReplicaFatalError} names a misplaced key. */
    public void run(LongSupplier oracleHash) {
        for (KeySample.Entry entry : sample) {
            if (!placement.agrees(entry.key(), entry.slot()) && reader.has(entry.key())) {
                throw refusal(entry.key(), "it is stored " + entry.slot().describe());
            }
        }
        if (store.usesDisk() && store.wasCheckedWith(oracleHash.getAsLong())) {
            reader.keys("", FIRST_KEYS, key -> true).forEach(this::checkHeld);
            return;
        }
        reader.forEachKey(this::checkHeld);
        if (store.usesDisk()) {
            store.markCheckedWith(oracleHash.getAsLong());
        }
    }

    private void checkHeld(String key) {
        int owner;
        try {
            owner = placement.owner(key);
        } catch (RuntimeException e) {
            throw refusal(key, "it is stored on partition " + partition);
        }
        if (owner != partition && owner != Placement.EVERYWHERE) {
            throw refusal(key, "it is stored on partition " + partition + " and not on " + owner);
        }
    }

    private ReplicaFatalError refusal(String key, String stored) {
        return new ReplicaFatalError(
                "This node's oracle puts the key " + MessageText.quote(key) + " "
                        + placement.keySlot(key).describe() + ", but " + stored
                        + ". Start the node with the oracle that stored it. To give keys other slots, restore a backup"
                        + " into a new cluster.",
                null);
    }
}
