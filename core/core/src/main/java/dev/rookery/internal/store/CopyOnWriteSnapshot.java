package dev.rookery.internal.store;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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
 * done, the store overlaid with the pre-images is the snapshot. No command writes a file for it, and none waits for a scan.
 */
public final class CopyOnWriteSnapshot {
    /** Copies the store's entries as they are. */
    public interface Copier {
        /** Runs {@code onContentFixed} as soon as no further write can get into the copy. */
        void copy(Runnable onContentFixed);
    }

    /** A snapshot whose pre-images take more of the heap fails. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;
    /** From this many bytes of pre-images on, the scan visits them out of turn, and is not throttled. */
    private static final long HURRY_BYTES = MAX_BYTES / 8;

    private static final int BYTES_PER_PRE_IMAGE = 128;
    private static final int PAGE_ENTRIES = 128;
    private static final int PAGE_BYTES = 256 << 10;

    private final KeyValueStore entries;
    private final DecodedObjectCache decoded;

    /** A pre-image is empty if there was no such entry, or if the scan has visited it. */
    private final ConcurrentNavigableMap<byte[], Optional<ByteSlice>> preImages =
            new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

    private final AtomicLong preImageBytes = new AtomicLong();
    private final AtomicLong keyCount;

    /** The entries below this key need no pre-image. Null once no entry needs one. */
    private volatile byte @Nullable [] neededFrom = {};

    private volatile @Nullable String failure;
    private volatile boolean readsFrozenView;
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
        try (KeyValueStore.Frozen frozen = failure == null ? entries.freeze() : null) {
            advance(frozen == null ? EntryKeys.OBJECTS_START : null);
            readsFrozenView = frozen != null;
            scan(frozen == null ? entries : frozen, visitor, throttle);
            return failure;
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
                    advance(null);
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
    public boolean readsFrozenView() {
        return readsFrozenView;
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
        neededFrom = null;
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
        byte[] from = neededFrom;
        return from != null && Arrays.compareUnsigned(entry, from) >= 0 && !preImages.containsKey(entry);
    }

    /** Keeps the value that a later command is about to overwrite. Null stands for no entry. */
    void preserve(byte[] entry, @Nullable ByteSlice before) {
        if (needsPreImage(entry)) {
            Optional<ByteSlice> preImage = Optional.ofNullable(before);
            preImages.put(entry, preImage);
            if (preImageBytes.addAndGet(bytesOf(entry, preImage)) > MAX_BYTES && copied == null) {
                fail("later commands have changed more than it can keep in memory");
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

    private void scan(KeyValueReader source, ObjectReader.Visitor visitor, Runnable throttle) {
        long hurryBytes = HURRY_BYTES;
        byte[] from = EntryKeys.OBJECTS_START;
        while (failure == null && !Arrays.equals(from, EntryKeys.OBJECTS_END)) {
            // The store is read before the pre-images, so a new value that the page has is sure to be overlaid.
            Page page = new Page();
            source.scan(from, EntryKeys.OBJECTS_END, false, page);
            List<Map.Entry<byte[], ByteSlice>> objects = overlay(page.entries, from, page.end);
            from = page.end;
            advance(from);
            for (Map.Entry<byte[], ByteSlice> object : objects) {
                visit(object.getKey(), object.getValue(), visitor);
                if (preImageBytes.get() < HURRY_BYTES) {
                    throttle.run();
                }
            }
            if (preImageBytes.get() > hurryBytes) {
                visitPreImages(from, visitor);
                hurryBytes = preImageBytes.get() + HURRY_BYTES;
            }
        }
    }

    private List<Map.Entry<byte[], ByteSlice>> overlay(
            List<Map.Entry<byte[], ByteSlice>> page, byte[] from, byte[] to) {
        NavigableMap<byte[], Optional<ByteSlice>> passed = preImages.headMap(to);
        if (passed.isEmpty()) {
            return page;
        }
        NavigableMap<byte[], ByteSlice> merged = new TreeMap<>(Arrays::compareUnsigned);
        page.forEach(object -> merged.put(object.getKey(), object.getValue()));
        passed.forEach((entry, preImage) -> {
            // An entry below the page was preserved while the scan passed it.
            if (Arrays.compareUnsigned(entry, from) >= 0) {
                merged.compute(entry, (same, newer) -> preImage.orElse(null));
            }
            preImages.remove(entry);
            preImageBytes.addAndGet(-bytesOf(entry, preImage));
        });
        return List.copyOf(merged.entrySet());
    }

    /** Visits the pre-images that are ahead of the scan, and keeps only their keys. */
    private void visitPreImages(byte[] from, ObjectReader.Visitor visitor) {
        preImages
                .tailMap(from)
                .forEach((entry, preImage) -> preImage.ifPresent(value -> {
                    visit(entry, value, visitor);
                    preImages.replace(entry, Optional.empty());
                    preImageBytes.addAndGet(-value.length());
                }));
    }

    private synchronized void advance(byte @Nullable [] from) {
        neededFrom = neededFrom == null ? null : from;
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

    /** The next few entries of the store. */
    private static final class Page implements KeyValueReader.Visitor {
        final List<Map.Entry<byte[], ByteSlice>> entries = new ArrayList<>();
        byte[] end = EntryKeys.OBJECTS_END;
        private long bytes;

        @Override
        public boolean visit(byte[] entry, ByteSlice value) {
            entries.add(Map.entry(entry, value));
            bytes += value.length();
            if (entries.size() < PAGE_ENTRIES && bytes < PAGE_BYTES) {
                return true;
            }
            end = EntryKeys.successor(entry);
            return false;
        }
    }
}
