package dev.rookery.internal.multipartition.settlement;

import dev.rookery.internal.bytes.Hashes;
import dev.rookery.scheduling.Footprint;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the latest unsettled commands that conflict with a footprint. Every other one that conflicts precedes one of
 * those. For the event loop only.
 *
 * <p>Each local command looks its keys up here, so the index is a table of seeded 64-bit hashes that reads no stored
 * key. Two keys with one hash would count as one, which only adds a predecessor. A command that settles leaves its
 * slots behind, and they are dropped when the table fills up.
 */
final class ConflictIndex {
    private static final int MIN_SLOTS = 1 << 10;
    private static final int MAX_IDLE_SLOTS = 1 << 16;
    private static final long FREE = 0;

    /** The readers of a key since its last writer. */
    private record Readers(SettleRule.Node node, @Nullable Readers earlier) {}

    private final long seed;

    private long[] hashes = new long[MIN_SLOTS];
    private SettleRule.@Nullable Node[] writers = new SettleRule.Node[MIN_SLOTS];
    private @Nullable Readers[] readers = new Readers[MIN_SLOTS];

    /** The slots in use, plus the readers in them. */
    private int used;

    /** The last command that writes everything, and the commands after it that read everything. */
    private SettleRule.@Nullable Node writerOfAll;

    private final Set<SettleRule.Node> readersOfAll = new LinkedHashSet<>();

    /** The end of a linked list of all commands. */
    private SettleRule.@Nullable Node newest;

    private long added;
    private long searches;

    ConflictIndex(long seed) {
        this.seed = seed;
    }

    /** Fills the list with the commands, each once. */
    void findConflicting(Footprint footprint, List<SettleRule.Node> found) {
        found.clear();
        searches++;
        if (newest == null) {
            return;
        }
        note(writerOfAll, found);
        if (footprint.coversEverything()) {
            for (SettleRule.Node node = newest; node != null && !node.equals(writerOfAll); node = node.older) {
                if (node.footprint.conflictsWith(footprint)) {
                    note(node, found);
                }
            }
        } else if (!readersOfAll.isEmpty() && !footprint.isReadOnly()) {
            readersOfAll.forEach(reader -> note(reader, found));
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            int slot = slotOf(hash(footprint.key(i)));
            if (hashes[slot] != FREE) {
                note(writers[slot], found);
                if (footprint.writesKey(i) && readers[slot] != null) {
                    noteReaders(slot, found);
                }
            }
        }
    }

    /** Adds a command to the list of the last search, unless it is there or has settled. */
    void note(SettleRule.@Nullable Node node, List<SettleRule.Node> found) {
        if (node != null && !node.isSettled() && node.lastSearch != searches) {
            node.lastSearch = searches;
            found.add(node);
        }
    }

    /** The last unsettled command that may write one of the keys that the footprint lists, or null. */
    SettleRule.@Nullable Node lastWriter(Footprint footprint) {
        SettleRule.Node last = writerOfAll;
        for (int i = 0; i < footprint.keyCount(); i++) {
            SettleRule.Node writer = writers[slotOf(hash(footprint.key(i)))];
            if (writer != null && (last == null || writer.serial > last.serial)) {
                last = writer;
            }
        }
        return last == null || last.isSettled() ? null : last;
    }

    void add(SettleRule.Node node) {
        node.serial = added++;
        node.older = newest;
        if (newest != null) {
            newest.newer = node;
        }
        newest = node;
        Footprint footprint = node.footprint;
        if (footprint.coversEverything() && footprint.isReadOnly()) {
            readersOfAll.add(node);
        } else if (footprint.coversEverything()) {
            writerOfAll = node;
            readersOfAll.clear();
        }
        if (2L * (used + 2L * footprint.keyCount()) > hashes.length) {
            rebuild(2 * footprint.keyCount());
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            int slot = claim(hash(footprint.key(i)));
            if (footprint.writesKey(i)) {
                writers[slot] = node;
                readers[slot] = null;
            } else {
                readers[slot] = new Readers(node, readers[slot]);
                used++;
            }
        }
    }

    void remove(SettleRule.Node node) {
        if (node.older != null) {
            node.older.newer = node.newer;
        }
        if (node.newer == null) {
            newest = node.older;
        } else {
            node.newer.older = node.older;
        }
        node.older = null;
        node.newer = null;
        if (node.equals(writerOfAll)) {
            writerOfAll = null;
        } else if (!readersOfAll.isEmpty()) {
            readersOfAll.remove(node);
        }
        if (newest == null && hashes.length > MAX_IDLE_SLOTS) {
            allocate(MIN_SLOTS);
        }
    }

    /** Drops the settled readers, so that no later search passes them again. */
    private void noteReaders(int slot, List<SettleRule.Node> found) {
        readers[slot] = unsettled(readers[slot]);
        for (Readers reader = readers[slot]; reader != null; reader = reader.earlier()) {
            note(reader.node(), found);
        }
    }

    private static @Nullable Readers unsettled(@Nullable Readers all) {
        Readers left = null;
        for (Readers reader = all; reader != null; reader = reader.earlier()) {
            left = reader.node().isSettled() ? left : new Readers(reader.node(), left);
        }
        return left;
    }

    /** Drops what has settled. The new table is at most a quarter full, with that many more slots or readers in it. */
    private void rebuild(int more) {
        long[] oldHashes = hashes;
        SettleRule.@Nullable Node[] oldWriters = writers;
        @Nullable Readers[] oldReaders = readers;
        int liveSlots = 0;
        int liveReaders = 0;
        for (int slot = 0; slot < oldHashes.length; slot++) {
            SettleRule.Node writer = oldWriters[slot];
            writer = writer == null || writer.isSettled() ? null : writer;
            Readers left = unsettled(oldReaders[slot]);
            if (writer != null || left != null) {
                oldHashes[liveSlots] = oldHashes[slot];
                oldWriters[liveSlots] = writer;
                oldReaders[liveSlots++] = left;
            }
            for (; left != null; left = left.earlier()) {
                liveReaders++;
            }
        }
        allocate(Math.max(MIN_SLOTS, 8 * Integer.highestOneBit(liveSlots + liveReaders + more)));
        used = liveReaders;
        for (int live = 0; live < liveSlots; live++) {
            int slot = claim(oldHashes[live]);
            writers[slot] = oldWriters[live];
            readers[slot] = oldReaders[live];
        }
    }

    private void allocate(int slots) {
        hashes = new long[slots];
        writers = new SettleRule.Node[slots];
        readers = new Readers[slots];
        used = 0;
    }

    private int claim(long hash) {
        int slot = slotOf(hash);
        if (hashes[slot] == FREE) {
            hashes[slot] = hash;
            used++;
        }
        return slot;
    }

    /** The slot that has the hash, or else the free one that would take it. */
    private int slotOf(long hash) {
        int mask = hashes.length - 1;
        int slot = (int) (hash >>> 1) & mask;
        while (hashes[slot] != hash && hashes[slot] != FREE) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private long hash(String key) {
        long hash = seed;
        for (int i = 0; i < key.length(); i++) {
            hash = (hash ^ key.charAt(i)) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 32;
        }
        return Hashes.of(hash, key.length()) | 1;
    }
}
