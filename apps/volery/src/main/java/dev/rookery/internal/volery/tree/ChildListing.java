package dev.rookery.internal.volery.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.Command;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.scheduling.Footprint;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The commands that list a node's children if their names do not fit in one result. One command copies the names into
 * pages, so the list is that of one moment however the children change. The gateway then reads the pages and drops
 * them. A timer drops them if the gateway does not.
 */
public final class ChildListing {
    private static final int PAGE_BYTES = 1 << 20;
    private static final int MAX_PAGES = 64;
    private static final int NAMES_PER_SCAN = 4096;
    private static final long LIFETIME_MILLIS = 120_000;

    private ChildListing() {}

    /** The result of {@link CopyChildren}. The pages hold the names, and {@code stat} the node's, in the protocol's encoding. */
    @SuppressWarnings("ArrayRecordComponent") // Copies are never compared.
    public record Copy(long zxid, ErrorCode code, int children, int pages, byte[] stat) {}

    /** Fails if the names are over the limit. It advances the shard's clock to its zxid, as a call that sets a watch must. */
    public record CopyChildren(long listing, String path, List<AuthInfo> identities, long floor)
            implements Command<Copy> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Shards.key(path));
        }

        /** A node with too many children can fill the store, and they must be listed to be deleted. */
        @Override
        public boolean runsWhenFull() {
            return true;
        }

        public Copy run(StateAccess state) {
            int shard = Shards.of(path);
            ZxidClock clock = new ZxidClock(state, Shards.only(shard), floor);
            clock.publish();
            Tree tree = new Tree(state);
            Znode node;
            try {
                node = new ReadOperations(tree, 0, identities).open(path, Acls.READ);
            } catch (ErrorCodeException e) {
                return new Copy(clock.zxid(), e.code, 0, 0, CodecSupport.NO_BYTES);
            }
            PageWriter pages = new PageWriter(state, Shards.key(shard), listing);
            Tree.BUILT_IN.getOrDefault(path, List.of()).forEach(pages::add);
            for (List<String> names = tree.storedChildren(path, "", NAMES_PER_SCAN);
                    !names.isEmpty();
                    names = tree.storedChildren(path, names.get(names.size() - 1), NAMES_PER_SCAN)) {
                names.forEach(pages::add);
            }
            pages.endPage();
            state.schedule(
                    Shards.key(shard),
                    Shards.listingName(listing, 0),
                    state.nowMillis() + LIFETIME_MILLIS,
                    new DropListing(shard, listing, pages.count));
            return new Copy(clock.zxid(), ErrorCode.OK, node.children, pages.count, Jute.bytes(node.stat()));
        }
    }

    public record ReadListing(int shard, long listing, int page) implements Command<byte[]> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(Shards.key(shard));
        }

        public byte[] run(StateAccess state) {
            LargeData names = state.get(LargeData.class, Shards.key(shard), Shards.listingName(listing, page));
            return Objects.requireNonNull(names, "The list of children has expired.").bytes;
        }
    }

    public record DropListing(int shard, long listing, int pages) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Shards.key(shard));
        }

        @Override
        public boolean runsWhenFull() {
            return true;
        }

        public void run(StateAccess state) {
            for (int page = 0; page < Math.min(pages, MAX_PAGES); page++) {
                state.set(Shards.key(shard), Shards.listingName(listing, page), null);
            }
            state.cancel(Shards.key(shard), Shards.listingName(listing, 0));
        }
    }

    private static final class PageWriter {
        int count;

        private final StateAccess state;
        private final String key;
        private final long listing;
        private final ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);

        PageWriter(StateAccess state, String key, long listing) {
            this.state = state;
            this.key = key;
            this.listing = listing;
        }

        void add(String name) {
            byte[] bytes = name.getBytes(UTF_8);
            if (page.remaining() < Integer.BYTES + bytes.length) {
                endPage();
            }
            page.putInt(bytes.length).put(bytes);
        }

        void endPage() {
            if (count == MAX_PAGES) {
                throw new IllegalStateException("The names of the node's children take over " + MAX_PAGES + " MiB.");
            }
            state.set(
                    key,
                    Shards.listingName(listing, count++),
                    LargeData.of(Arrays.copyOf(page.array(), page.position())));
            page.clear();
        }
    }
}
