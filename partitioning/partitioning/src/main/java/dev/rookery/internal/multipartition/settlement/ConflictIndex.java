package dev.rookery.internal.multipartition.settlement;

import dev.rookery.internal.bytes.Hashes;
import dev.rookery.scheduling.Footprint;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the latest unsettled commands that conflict with a footprint. Every other one that conflicts precedes one of
 * those. A command must not be removed before those that were found for it. For the event loop only.
 *
 * <p>Each local command looks its keys up here, so the index is a table of seeded 64-bit hashes that reads no stored
 * key. Two keys with one hash would count as one, which only adds a predecessor. A command that is removed leaves its
 * slots behind, and they are dropped when the table fills up.
 */
final class ConflictIndex<T extends ConflictIndex.Member> {
    private static final int MIN_SLOTS = 1 << 10;
    private static final int MAX_IDLE_SLOTS = 1 << 16;
    private static final long FREE = 0;

    /** A command's state in the index. */
    static class Member {
        private Footprint footprint;
        private boolean isRemoved;
        private long serial;
        private long lastSearch;
        private @Nullable Member older;
        private @Nullable Member newer;

        Member(Footprint footprint) {
            this.footprint = footprint;
        }

        /** Call only until the command is removed. */
        final Footprint footprint() {
            return footprint;
        }

        final boolean isRemoved() {
            return isRemoved;
        }
    }

    /** The readers of a key since its last writer. */
    private record Readers(Member member, @Nullable Readers earlier) {}

    private final long seed;

    /** Two numbers for each slot: the key's hash, and the serial of its last user. */
    private long[] slots = new long[2 * MIN_SLOTS];

    /** Eight bits for each slot, of which each hash in the table sets one. Most searches read nothing larger. */
    private long[] filter = new long[MIN_SLOTS / Byte.SIZE];

    private @Nullable Member[] writers = new Member[MIN_SLOTS];
    private @Nullable Readers[] readers = new Readers[MIN_SLOTS];

    /** The slots in use, plus the readers in them. */
    private int used;

    /** The last command that writes everything, and the commands after it that read everything. */
    private @Nullable Member writerOfAll;

    private final Set<Member> readersOfAll = new LinkedHashSet<>();

    /** The ends of a linked list of all commands. */
    private @Nullable Member oldest;

    private @Nullable Member newest;

    private long lastSerial;
    private long searches;

    ConflictIndex(long seed) {
        this.seed = seed;
    }

    /** Fills the list with the commands, each once. */
    void findConflicting(Footprint footprint, List<T> found) {
        found.clear();
        searches++;
        if (oldest == null) {
            return;
        }
        long firstSerial = oldest.serial;
        note(writerOfAll, found);
        if (footprint.coversEverything()) {
            for (Member member = newest; member != null && !member.equals(writerOfAll); member = member.older) {
                if (member.footprint.conflictsWith(footprint)) {
                    note(member, found);
                }
            }
        } else if (!readersOfAll.isEmpty() && !footprint.isReadOnly()) {
            readersOfAll.forEach(reader -> note(reader, found));
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            long hash = hash(footprint.key(i));
            if ((filter[filterWordOf(hash)] & filterBitOf(hash)) == 0) {
                continue;
            }
            int slot = slotOf(hash);
            if (slots[2 * slot + 1] >= firstSerial) {
                note(writers[slot], found);
                if (footprint.writesKey(i) && readers[slot] != null) {
                    noteReaders(slot, found);
                }
            }
        }
    }

    /** Adds a command to the list of the last search, unless it is there or has been removed. */
    void note(@Nullable Member member, List<T> found) {
        if (member != null && !member.isRemoved && member.lastSearch != searches) {
            member.lastSearch = searches;
            found.add(cast(member));
        }
    }

    /** The last command that may write one of the keys that the footprint lists; null if that one has been removed. */
    @Nullable
    T lastWriter(Footprint footprint) {
        Member last = writerOfAll;
        for (int i = 0; i < footprint.keyCount(); i++) {
            Member writer = writers[slotOf(hash(footprint.key(i)))];
            if (writer != null && (last == null || writer.serial > last.serial)) {
                last = writer;
            }
        }
        return last == null || last.isRemoved ? null : cast(last);
    }

    void add(T command) {
        Member member = command;
        member.serial = ++lastSerial;
        member.older = newest;
        if (newest == null) {
            oldest = member;
        } else {
            newest.newer = member;
        }
        newest = member;
        Footprint footprint = member.footprint;
        if (footprint.coversEverything() && footprint.isReadOnly()) {
            readersOfAll.add(member);
        } else if (footprint.coversEverything()) {
            writerOfAll = member;
            readersOfAll.clear();
        }
        if (2L * (used + 2L * footprint.keyCount()) > writers.length) {
            rebuild(2 * footprint.keyCount());
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            int slot = claim(hash(footprint.key(i)), member.serial);
            if (footprint.writesKey(i)) {
                writers[slot] = member;
                readers[slot] = null;
            } else {
                readers[slot] = new Readers(member, readers[slot]);
                used++;
            }
        }
    }

    void remove(T command) {
        Member member = command;
        if (member.older == null) {
            oldest = member.newer;
        } else {
            member.older.newer = member.newer;
        }
        if (member.newer == null) {
            newest = member.older;
        } else {
            member.newer.older = member.older;
        }
        // The slots keep the member for a while, so it must not keep anything.
        member.older = null;
        member.newer = null;
        member.footprint = Footprint.everything();
        member.isRemoved = true;
        if (member.equals(writerOfAll)) {
            writerOfAll = null;
        } else if (!readersOfAll.isEmpty()) {
            readersOfAll.remove(member);
        }
        if (newest == null && writers.length > MAX_IDLE_SLOTS) {
            allocate(MIN_SLOTS);
        }
    }

    @SuppressWarnings("unchecked") // Only add() brings members in.
    private T cast(Member member) {
        return (T) member;
    }

    /** Drops the removed readers, so that no later search passes them again. */
    private void noteReaders(int slot, List<T> found) {
        readers[slot] = remaining(readers[slot]);
        for (Readers reader = readers[slot]; reader != null; reader = reader.earlier()) {
            note(reader.member(), found);
        }
    }

    private static @Nullable Readers remaining(@Nullable Readers all) {
        Readers left = null;
        for (Readers reader = all; reader != null; reader = reader.earlier()) {
            left = reader.member().isRemoved ? left : new Readers(reader.member(), left);
        }
        return left;
    }

    /** Drops the removed commands. The new table is at most a quarter full, with that many more slots or readers. */
    private void rebuild(int more) {
        long[] oldSlots = slots;
        @Nullable Member[] oldWriters = writers;
        @Nullable Readers[] oldReaders = readers;
        int liveSlots = 0;
        int liveReaders = 0;
        for (int slot = 0; slot < oldWriters.length; slot++) {
            Member writer = oldWriters[slot];
            writer = writer == null || writer.isRemoved ? null : writer;
            Readers left = remaining(oldReaders[slot]);
            if (writer != null || left != null) {
                System.arraycopy(oldSlots, 2 * slot, oldSlots, 2 * liveSlots, 2);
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
            int slot = claim(oldSlots[2 * live], oldSlots[2 * live + 1]);
            writers[slot] = oldWriters[live];
            readers[slot] = oldReaders[live];
        }
    }

    private void allocate(int count) {
        slots = new long[2 * count];
        filter = new long[count / Byte.SIZE];
        writers = new Member[count];
        readers = new Readers[count];
        used = 0;
    }

    private int claim(long hash, long serial) {
        int slot = slotOf(hash);
        used += slots[2 * slot] == FREE ? 1 : 0;
        slots[2 * slot] = hash;
        slots[2 * slot + 1] = serial;
        filter[filterWordOf(hash)] |= filterBitOf(hash);
        return slot;
    }

    private int filterWordOf(long hash) {
        return (int) (hash >>> Integer.SIZE) & (filter.length - 1);
    }

    private static long filterBitOf(long hash) {
        return 1L << (hash >>> (Long.SIZE - 6));
    }

    /** The slot that has the hash, or else the free one that would take it. */
    private int slotOf(long hash) {
        int mask = writers.length - 1;
        int slot = (int) (hash >>> 1) & mask;
        while (slots[2 * slot] != hash && slots[2 * slot] != FREE) {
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
