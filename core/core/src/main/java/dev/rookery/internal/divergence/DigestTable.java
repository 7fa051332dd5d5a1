package dev.rookery.internal.divergence;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The commands whose digests have yet to be compared. A command gets the next index when it is sequenced or refused.
 * Its entry keeps whichever comes first, this replica's digest or the log's, and closes when the other comes.
 *
 * <p>Entries are kept in pages, so a command that never ends keeps one page and holds up no other command.
 */
final class DigestTable {
    /** Hears of a command whose two digests differ. The type is null if a snapshot brought the entry. */
    interface Listener {
        void differs(@Nullable String commandType, boolean ofOtherBuild);
    }

    private static final int PAGE_ENTRIES = Long.SIZE;
    /** Four pages for each command that a replica may hold. */
    private static final int MAX_PAGES = 1 << 16;

    /** Each mask has one bit for each entry. All but the first have bits of open entries only. */
    private static final class Page {
        final long number;
        final int[] digests = new int[PAGE_ENTRIES];
        final @Nullable String[] types = new String[PAGE_ENTRIES];
        long open;
        long ran;
        long logged;
        long taken;
        long ofOtherBuild;

        Page(long number) {
            this.number = number;
        }
    }

    private final Listener listener;
    private final NavigableMap<Long, Page> pages = new TreeMap<>();
    /** The page of the latest index. It stays in the map while it is empty. */
    private @Nullable Page newest;

    private @Nullable Page lastFound;
    private long nextIndex;
    private int ofOtherBuild;

    DigestTable(Listener listener) {
        this.listener = listener;
    }

    long nextIndex() {
        return nextIndex;
    }

    boolean isFull() {
        return pages.size() >= MAX_PAGES;
    }

    /** How many open entries are of commands that this replica runs in place of another build. */
    int ofOtherBuild() {
        return ofOtherBuild;
    }

    /** Opens the next entry, and returns its index. */
    long open(@Nullable String commandType) {
        long number = nextIndex / PAGE_ENTRIES;
        Page page = newest;
        if (page == null || page.number != number) {
            if (page != null && page.open == 0) {
                pages.remove(page.number);
            }
            page = pages.computeIfAbsent(number, Page::new);
            newest = page;
        }
        page.open |= 1L << slotOf(nextIndex);
        page.types[slotOf(nextIndex)] = commandType;
        return nextIndex++;
    }

    /** Passes the next index without an entry. */
    void skip() {
        nextIndex++;
    }

    void markOfOtherBuild(long index) {
        Page page = find(index / PAGE_ENTRIES);
        long bit = 1L << slotOf(index);
        if (page != null && (page.open & ~page.ofOtherBuild & bit) != 0) {
            page.ofOtherBuild |= bit;
            ofOtherBuild++;
        }
    }

    /**
     * Takes this replica's digest of a command.
     *
     * @param excused whether the digest may differ from one that is logged already
     */
    void ran(long index, int digest, boolean excused) {
        Page page = find(index / PAGE_ENTRIES);
        int slot = slotOf(index);
        if (page != null && (page.logged & 1L << slot) != 0) {
            close(page, slot, excused || page.digests[slot] == digest);
        } else if (page != null && (page.open & 1L << slot) != 0) {
            page.digests[slot] = digest;
            page.ran |= 1L << slot;
        }
    }

    /** Takes digests from the log. Only a command's first digest counts. */
    void logged(ByteSlice encoded) {
        read(encoded, (number, slot, digest) -> {
            Page page = find(number);
            if (number * PAGE_ENTRIES + slot >= nextIndex) {
                // The leader has sequenced or refused a command that this replica has not.
                listener.differs(null, false);
            } else if (page != null && (page.ran & 1L << slot) != 0) {
                close(page, slot, page.digests[slot] == digest);
            } else if (page != null && (page.open & ~page.logged & 1L << slot) != 0) {
                page.digests[slot] = digest;
                page.logged |= 1L << slot;
            }
        });
    }

    /** Encodes this replica's digests that the log lacks, of the indexes below the bound. */
    ByteSlice unlogged(long bound) {
        Encoder out = new Encoder();
        pages.values().forEach(page -> write(page, page.ran & below(page, bound), out));
        return out.done();
    }

    /** Encodes at most so many pages of the digests that the log lacks, and that no earlier call has given. */
    ByteSlice takeUnlogged(int maxPages) {
        Encoder out = new Encoder();
        int written = 0;
        for (Page page : pages.values()) {
            long mask = page.ran & ~page.taken;
            page.taken |= mask;
            write(page, mask, out);
            if (mask != 0 && ++written == maxPages) {
                break;
            }
        }
        return out.done();
    }

    void forgetTaken() {
        pages.values().forEach(page -> page.taken = 0);
    }

    private static void write(Page page, long mask, Encoder out) {
        if (mask != 0) {
            ByteBuffer digests = ByteBuffer.allocate(Integer.BYTES * Long.bitCount(mask));
            for (long rest = mask; rest != 0; rest &= rest - 1) {
                digests.putInt(page.digests[Long.numberOfTrailingZeros(rest)]);
            }
            out.number(page.number).number(mask).bytes(ByteSlice.of(digests.array()));
        }
    }

    /** Fills an empty table with what {@link #unlogged} gave for that bound. */
    void load(long bound, ByteSlice encoded) {
        nextIndex = bound;
        read(encoded, (number, slot, digest) -> {
            if (number * PAGE_ENTRIES + slot >= bound || isFull()) {
                throw new MalformedException("a digest is of a command that the snapshot does not hold");
            }
            Page page = pages.computeIfAbsent(number, Page::new);
            page.open |= 1L << slot;
            page.ran |= 1L << slot;
            page.digests[slot] = digest;
        });
    }

    /** Whether that command has a logged digest, and has not ended here. */
    boolean awaitsRun(long index) {
        Page page = find(index / PAGE_ENTRIES);
        return page != null && (page.logged & 1L << slotOf(index)) != 0;
    }

    int countOpen(long bound) {
        return count(bound, page -> page.open);
    }

    /** How many commands below the bound have a logged digest, and have not ended here. */
    int countAwaitingRun(long bound) {
        return count(bound, page -> page.logged);
    }

    int countOfOtherBuild(long bound) {
        return count(bound, page -> page.ofOtherBuild);
    }

    /** Closes all entries without a comparison. */
    void clear() {
        pages.clear();
        newest = null;
        lastFound = null;
        ofOtherBuild = 0;
    }

    private interface Visitor {
        void visit(long pageNumber, int slot, int digest);
    }

    private static void read(ByteSlice encoded, Visitor visitor) {
        Decoder in = new Decoder(encoded);
        while (in.hasMore()) {
            long number = in.number();
            long mask = in.number();
            ByteSlice bytes = in.bytes();
            if (number < 0
                    || number >= Long.MAX_VALUE / PAGE_ENTRIES
                    || bytes.length() != Integer.BYTES * Long.bitCount(mask)) {
                throw new MalformedException("a page of digests is damaged");
            }
            ByteBuffer digests = ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length());
            for (long rest = mask; rest != 0; rest &= rest - 1) {
                visitor.visit(number, Long.numberOfTrailingZeros(rest), digests.getInt());
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // A page is its own identity.
    private void close(Page page, int slot, boolean matches) {
        long others = ~(1L << slot);
        boolean wasOfOtherBuild = (page.ofOtherBuild & ~others) != 0;
        ofOtherBuild -= wasOfOtherBuild ? 1 : 0;
        page.open &= others;
        page.ran &= others;
        page.logged &= others;
        page.taken &= others;
        page.ofOtherBuild &= others;
        if (page.open == 0 && page != newest) {
            pages.remove(page.number);
            lastFound = null;
        }
        if (!matches) {
            listener.differs(page.types[slot], wasOfOtherBuild);
        }
    }

    private @Nullable Page find(long number) {
        if (newest != null && newest.number == number) {
            return newest;
        }
        if (lastFound == null || lastFound.number != number) {
            lastFound = pages.get(number);
        }
        return lastFound;
    }

    private int count(long bound, ToLongFunction<Page> mask) {
        int count = 0;
        for (Page page : pages.headMap(bound / PAGE_ENTRIES, true).values()) {
            count += Long.bitCount(mask.applyAsLong(page) & below(page, bound));
        }
        return count;
    }

    /** The mask of the page's entries whose indexes are below the bound. */
    private static long below(Page page, long bound) {
        long entries = bound - page.number * PAGE_ENTRIES;
        return entries >= PAGE_ENTRIES ? -1L : (1L << Math.max(0, entries)) - 1;
    }

    private static int slotOf(long index) {
        return (int) (index % PAGE_ENTRIES);
    }
}
