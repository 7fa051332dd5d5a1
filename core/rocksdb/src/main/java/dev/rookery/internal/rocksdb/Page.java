package dev.rookery.internal.rocksdb;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All entries of the first part of a range, in the order of the scan. A scan reads pages, so that it holds no lock and
 * no native iterator while its visitor runs.
 */
final class Page {
    /** An entry, or with a null value the removal of one. */
    @SuppressWarnings("ArrayRecordComponent") // Items are never compared, and their bytes never change.
    record Item(byte[] key, byte @Nullable [] value) {}

    /** Reads the first page of a range that is not empty. */
    interface Source {
        Page read(KeyRange range, int maxItems);
    }

    private static final int MAX_BYTES = 256 << 10;

    final List<Item> items = new ArrayList<>();
    private final int maxItems;
    private KeyRange covered;
    private long bytes;

    /** A page that covers the whole range, until it is full or is {@linkplain #endAtLastItem ended}. */
    Page(KeyRange range, int maxItems) {
        this.covered = range;
        this.maxItems = maxItems;
    }

    /** Adds the next entry, and returns whether there is room for more. */
    boolean add(byte[] key, byte @Nullable [] value) {
        items.add(new Item(key, value));
        bytes += key.length + (value == null ? 0 : value.length);
        if (items.size() < maxItems && bytes < MAX_BYTES) {
            return true;
        }
        endAtLastItem();
        return false;
    }

    void endAtLastItem() {
        covered = covered.through(items.get(items.size() - 1).key());
    }

    KeyRange covered() {
        return covered;
    }

    /** This page with the entries and removals of a newer page, which covers at least the same keys, laid over it. */
    Page overlaidWith(Page newer) {
        if (newer.items.isEmpty()) {
            return this;
        }
        Page merged = new Page(covered, maxItems);
        int older = 0;
        for (Item item : newer.items) {
            if (!covered.contains(item.key())) {
                break;
            }
            for (; older < items.size(); older++) {
                int order = covered.compare(items.get(older).key(), item.key());
                if (order > 0) {
                    break;
                } else if (order < 0) {
                    merged.items.add(items.get(older));
                }
            }
            merged.items.add(item);
        }
        merged.items.addAll(items.subList(older, items.size()));
        return merged;
    }
}
