package dev.rookery.internal.byzantine;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotHash;
import dev.rookery.internal.snapshot.transfer.SnapshotFetcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt at state transfer. It asks every peer to attest a snapshot at the same position, and fetches the blocks
 * from one of f + 1 peers whose attestations are equal. Nothing is loaded before the blocks match that attestation.
 */
final class AttestedSnapshotFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(AttestedSnapshotFetcher.class);

    /** A source that is slower than a megabyte a second is abandoned for the next. */
    private static final int MIN_BYTES_PER_MILLI = 1000;

    /** An upper bound on a block's size without its last record. */
    private static final int SLACK_BYTES = 512 << 10;

    private final ReplicaContext context;

    private final long minPosition;
    private final long timeoutMillis;
    private final Consumer<@Nullable SnapshotBlocks> result;
    private final List<Source> sources = new ArrayList<>();

    private @Nullable Source current;
    private boolean timedOut;
    private boolean ended;

    /** @param result is called once, with null if the attempt has failed */
    AttestedSnapshotFetcher(
            ReplicaContext context,
            long minPosition,
            long atMillis,
            long timeoutMillis,
            Consumer<@Nullable SnapshotBlocks> result) {
        this.context = context;

        this.minPosition = minPosition;
        this.timeoutMillis = timeoutMillis;
        this.result = result;
        for (Node peer : context.config().nodes(context.self().partition())) {
            if (!peer.equals(context.self())) {
                sources.add(new Source(peer, atMillis));
            }
        }
        context.loop().schedule(timeoutMillis, () -> {
            timedOut = true;
            choose();
        });
    }

    private void choose() {
        if (ended || current != null) {
            return;
        }
        int weakQuorum =
                ProofVerifier.weakQuorum(context.config(), context.self().partition());
        for (Source source : sources) {
            ByzantineFrame.Attest attest = source.attest;
            long agreeing = sources.stream()
                    .filter(other -> Objects.equals(attest, other.attest))
                    .count();
            if (attest != null
                    && attest.position() >= minPosition
                    && source.fetcher.connection.isOpen()
                    && agreeing >= weakQuorum) {
                current = source;
                source.pull(attest);
                return;
            }
        }
        if (timedOut
                || sources.stream().allMatch(source -> source.attest != null || !source.fetcher.connection.isOpen())) {
            end(null);
        }
    }

    private void end(@Nullable Source chosen) {
        ended = true;
        for (Source source : sources) {
            source.fetcher.close();
            if (source != chosen) {
                source.blocks.close();
            }
        }
        result.accept(chosen == null ? null : chosen.blocks);
    }

    private final class Source implements SnapshotFetcher.Receiver {
        final Node node;
        final SnapshotFetcher fetcher;
        final SnapshotBlocks blocks = context.environment().newSpool();
        ByzantineFrame.@Nullable Attest attest;

        private SnapshotHash hash = new SnapshotHash(0);
        private long allowedBytes;

        Source(Node node, long atMillis) {
            Frame request = new ByzantineFrame.SnapshotRequest(atMillis);
            this.node = node;
            this.fetcher = new SnapshotFetcher(
                    context.loop(), context.environment()::inBackground, context.config(), node, request, this);
        }

        /** The attested sizes bound the bytes, the objects, the frames and the time that this peer gets. */
        void pull(ByzantineFrame.Attest agreed) {
            allowedBytes = 2 * agreed.recordBytes() + SLACK_BYTES;
            hash = new SnapshotHash(agreed.objects());
            long limitMillis = timeoutMillis + agreed.recordBytes() / MIN_BYTES_PER_MILLI;
            context.loop().schedule(limitMillis, () -> fetcher.end(new IOException("the transfer is too slow")));
            fetcher.expectBlocks(Math.min(agreed.largestBytes(), SizeLimits.MAX_BLOCK_BYTES) + SLACK_BYTES);
            fetcher.requestBlock();
        }

        @Override
        public void announced(Frame frame) {
            if (attest != null || !(frame instanceof ByzantineFrame.Attest first)) {
                throw MalformedException.unexpected(frame);
            }
            attest = first;
            choose();
        }

        @Override
        public boolean store(ByteSlice block) {
            allowedBytes -= block.length();
            if (allowedBytes < 0) {
                throw new MalformedException("the snapshot is larger than the one that the peers attested");
            }
            hash.read(block);
            blocks.append(block);
            if (hash.isComplete() && !hash.attest().equals(attest)) {
                throw new MalformedException("the snapshot differs from the one that the peers attested");
            }
            return hash.isComplete();
        }

        @Override
        public void ended(@Nullable Exception failure) {
            if (failure == null) {
                end(this);
                return;
            }
            LOG.warn("{} takes no snapshot from {}: {}", context.self().name(), node.name(), failure.getMessage());
            blocks.close();
            current = current == this ? null : current;
            choose();
        }
    }
}
