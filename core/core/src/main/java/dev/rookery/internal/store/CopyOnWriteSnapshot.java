package dev.rookery.internal.store;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The store as it is at one point of the command order, while later commands keep running.
 *
 * <p>Each command after that point keeps an entry's pre-image here before it writes the entry. By then all earlier
 * commands on that key are done, so the pre-image is the entry's value as of the snapshot. Once all earlier commands are
 * done, the store is frozen or copied, and that, overlaid with the pre-images, is the snapshot. No command writes a file
 * for it, and none waits for a scan.
 */
public final class CopyOnWriteSnapshot {
    /** Copies the store's entries as they are. */
    public interface Copier {
        /** Runs {@code onContentFixed} as soon as no further write can get into the copy. */
        void copy(Runnable onContentFixed);
    }

    static final String TOO_MANY_CHANGES = "later commands have changed more than it can keep in memory";

    /** A snapshot whose pre-images take more of the heap fails. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private static final int BYTES_PER_PRE_IMAGE = 128;

    private final KeyValueStore entries;
    private final DecodedObjectCache decoded;

    /** A pre-image is empty if there was no such entry. */
    private final ConcurrentNavigableMap<byte[], Optional<ByteSlice>> preImages =
            new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

    private final AtomicLong preImageBytes = new AtomicLong();
    private final AtomicLong keyCount;

    private volatile boolean needsPreImages = true;

    private volatile @Nullable String failure;
    private volatile boolean allowsNext;
    /** Set when a copy of the store begins, and completed once that needs no more pre-images. */
    private volatile @Nullable CompletableFuture<Void> copied;

    CopyOnWriteSnapshot(KeyValueStore entries, DecodedObjectCache decoded, long keyCount) {
        this.entries = entries;
        this.decoded = decoded;
        this.keyCount = new AtomicLong(keyCount);
    }

    /**
     * Visits each object once, in any order, and ends the snapshot. Call it once all earlier commands are done. It calls
     * {@code throttle} after each object, unless that would let the pre-images pile up.
     *
     * @return why the snapshot has failed, or null if all objects were visited
     */
    public @Nullable String finish(ObjectReader.Visitor visitor, Runnable throttle) {
        writeBackDecoded();
        if (failure != null) {
            return failure;
        }
        try (KeyValueStore.Frozen frozen = entries.freeze()) {
            needsPreImages = false;
            // A pre-image that is added from now on is the value in the frozen view, so the scan must not see it.
            NavigableMap<byte[], Optional<ByteSlice>> overlay = new TreeMap<>(Arrays::compareUnsigned);
            preImages.subMap(EntryKeys.OBJECTS_START, EntryKeys.OBJECTS_END).forEach(overlay::put);
            preImages.clear();
            allowsNext = frozen.allowsAnother();
            overlay.replaceAll((entry, preImage) -> {
                preImage.ifPresent(value -> visit(entry, value, visitor));
                return Optional.empty();
            });
            String lost = frozen.forEach(EntryKeys.OBJECTS_START, EntryKeys.OBJECTS_END, (entry, value) -> {
                if (!overlay.containsKey(entry)) {
                    visit(entry, value, visitor);
                }
                if (!frozen.isUrgent()) {
                    throttle.run();
                }
                return failure == null;
            });
            return failure == null ? lost : failure;
        } finally {
            abandon();
        }
    }

    /**
     * Has the store copied, visits the pre-images that make the copy this snapshot, and ends the snapshot. Call it once
     * all earlier commands are done. During the copy, writers wait when the pre-images pile up, so no load can keep it
     * from succeeding.
     *
     * @param preImageVisitor gets each entry's key, and its value or null
     * @return why the snapshot has failed, or null
     */
    public @Nullable String finishWithCopy(Copier copier, BiConsumer<byte[], @Nullable ByteSlice> preImageVisitor) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        try {
            writeBackDecoded();
            copied = done;
            if (failure == null) {
                copier.copy(() -> {
                    needsPreImages = false;
                    done.complete(null);
                });
                preImages.forEach((entry, preImage) -> preImageVisitor.accept(entry, preImage.orElse(null)));
            }
            return failure;
        } finally {
            abandon();
        }
    }

    /** Whether the scan no longer depends on later commands, so that the next snapshot may begin beside it. */
    public boolean allowsNext() {
        return allowsNext;
    }

    /** How many keys hold objects, once all earlier commands are done. */
    public long keyCount() {
        return keyCount.get();
    }

    public void abandon() {
        fail("it was abandoned");
    }

    synchronized void fail(String why) {
        failure = failure == null ? why : failure;
        needsPreImages = false;
        preImages.clear();
        CompletableFuture<Void> copy = copied;
        if (copy != null) {
            copy.complete(null);
        }
    }

    /** Whether a command may add pre-images now. */
    boolean hasRoom() {
        CompletableFuture<Void> copy = copied;
        return copy == null || copy.isDone() || preImageBytes.get() < MAX_BYTES / 2;
    }

    void awaitRoom() {
        if (!hasRoom()) {
            requireNonNull(copied).join();
        }
    }

    /** Counts the keys that an earlier command has added or removed. */
    void countKeys(int added) {
        keyCount.addAndGet(added);
    }

    boolean needsPreImage(byte[] entry) {
        return needsPreImages && !preImages.containsKey(entry);
    }

    /** Keeps the value that a later command is about to overwrite. Null stands for no entry. */
    void preserve(byte[] entry, @Nullable ByteSlice before) {
        if (needsPreImage(entry)) {
            Optional<ByteSlice> preImage = Optional.ofNullable(before);
            preImages.put(entry, preImage);
            if (preImageBytes.addAndGet(bytesOf(entry, preImage)) > MAX_BYTES && copied == null) {
                fail(TOO_MANY_CHANGES);
            }
        }
    }

    private void writeBackDecoded() {
        try {
            decoded.writeBack(EntryKeys.OBJECTS_START, EntryKeys.OBJECTS_END);
        } catch (CodecException e) {
            fail(String.valueOf(e.getMessage()));
        }
    }

    private static void visit(byte[] entry, ByteSlice value, ObjectReader.Visitor visitor) {
        ObjectId id = EntryKeys.idOf(entry);
        visitor.visit(id.key(), id.name(), value);
    }

    private static long bytesOf(byte[] entry, Optional<ByteSlice> preImage) {
        return (long) BYTES_PER_PRE_IMAGE
                + entry.length
                + preImage.map(ByteSlice::length).orElse(0);
    }
}
