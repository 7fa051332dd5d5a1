package dev.rookery.internal.store;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;

/**
 * An object of a class with its own {@code prepareUndo}, which commands change in place. Its entry in the store is out
 * of date until it is written back. The object's lock keeps a write-back apart from a change.
 */
public final class DecodedObject {
    /** What the write-backs that only measure the object may cost a change, on average. */
    private static final int ENCODED_BYTES_PER_CHANGE = 256;

    final byte[] entry;
    private final PRObject object;
    private final KeyValueStore entries;

    /** The entry's value, which is the object's encoding unless it is {@link #dirty}. */
    private ByteSlice stored;

    private boolean dirty;
    private boolean changing;
    private boolean discarded;
    private int changesSinceEncoding;

    DecodedObject(byte[] entry, PRObject object, ByteSlice stored, KeyValueStore entries) {
        this.entry = entry;
        this.object = object;
        this.stored = stored;
        this.entries = entries;
    }

    public PRObject object() {
        return object;
    }

    /** Call before a command that comes after the snapshot changes the object. */
    public synchronized void beginChange(CopyOnWriteSnapshot snapshot) {
        preserve(snapshot);
        changing = true;
    }

    /** Call when the command has ended, or has been undone. */
    public synchronized void endChange() {
        dirty = true;
        changing = false;
        changesSinceEncoding++;
    }

    /**
     * Notes that a command has used the object. A reader counts too, since nothing checks that it has changed nothing. Now
     * and then this writes the object back, so that the store and the cache know how it has grown.
     */
    synchronized void markUsed() {
        dirty = true;
        if (changesSinceEncoding > stored.length() / ENCODED_BYTES_PER_CHANGE) {
            try {
                writeBack();
            } catch (CodecException reportedBySnapshots) {
                // Other replicas write the object back at other times, so the command must not fail.
            }
        }
    }

    synchronized int storedBytes() {
        return stored.length();
    }

    /** Brings the entry up to date, and returns false if it cannot because a command is changing the object. */
    synchronized boolean writeBack() {
        if (dirty && !changing && !discarded) {
            changesSinceEncoding = 0;
            ByteSlice encoded = encode();
            if (!encoded.equals(stored)) {
                entries.put(entry, encoded);
                stored = encoded;
            }
            dirty = false;
        }
        return !changing;
    }

    /** Call before the entry is replaced or removed, so that no write-back follows. */
    synchronized void discard() {
        discarded = true;
    }

    /** Only this replica may be taking a snapshot, so a failure must not fail the command. */
    synchronized void preserve(CopyOnWriteSnapshot snapshot) {
        if (snapshot.needsPreImage(entry)) {
            try {
                writeBack();
                snapshot.preserve(entry, stored);
            } catch (CodecException e) {
                snapshot.fail(String.valueOf(e.getMessage()));
            }
        }
    }

    private ByteSlice encode() {
        try {
            return TypeCodec.stored(object.getClass()).encodeChecked(object, null);
        } catch (CodecException e) {
            ObjectId id = EntryKeys.idOf(entry);
            throw new CodecException(
                    "the object at the key " + MessageText.quote(id.key())
                            + (id.name().isEmpty() ? "" : " under " + RowNames.describe(id.name()))
                            + " must be repaired, replaced or deleted, since " + e.getMessage(),
                    e);
        }
    }
}
