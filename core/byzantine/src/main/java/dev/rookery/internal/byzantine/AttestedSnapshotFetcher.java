package dev.rookery.internal.byzantine;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotHash;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try to get a snapshot. It asks every peer for one at the same position, and takes the blocks from a peer that is among
 * f + 1 with the same fingerprint. Nothing is loaded before the blocks are seen to have it.
 */
final class AttestedSnapshotFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(AttestedSnapshotFetcher.class);

    /** A donor that is slower than a megabyte a second gives way to the next. */
    private static final int MIN_BYTES_PER_MILLI = 1000;

    /** Over what a block holds besides its last record. */
    private static final int SLACK_BYTES = 512 << 10;

    private final ReplicaContext context;
    private final Environment environment;
    private final long minPosition;
    private final long patienceMillis;
    private final Consumer<@Nullable SnapshotBlocks> result;
    private final List<Source> sources = new ArrayList<>();

    private @Nullable Source giving;
    private boolean outOfPatience;
    private boolean ended;

    /** @param result hears once, with null if it has failed */
    AttestedSnapshotFetcher(
            ReplicaContext context,
            long minPosition,
            long atMillis,
            long patienceMillis,
            Consumer<@Nullable SnapshotBlocks> result) {
        this.context = context;
        this.environment = context.environment();
        this.minPosition = minPosition;
        this.patienceMillis = patienceMillis;
        this.result = result;
        for (Node peer : context.config().nodes(context.self().partition())) {
            if (!peer.equals(context.self())) {
                sources.add(new Source(peer, atMillis));
            }
        }
        context.loop().schedule(patienceMillis, () -> {
            outOfPatience = true;
            choose();
        });
    }

    private void choose() {
        if (ended || giving != null) {
            return;
        }
        int witnesses = ProofVerifier.witnesses(context.config(), context.self().partition());
        for (Source source : sources) {
            ByzantineFrame.Attest attest = source.attest;
            if (attest != null
                    && attest.position() >= minPosition
                    && source.connection.isOpen()
                    && sources.stream()
                                    .filter(other -> attest.equals(other.attest))
                                    .count()
                            >= witnesses) {
                giving = source;
                source.pull(attest);
                return;
            }
        }
        if (outOfPatience
                || sources.stream().allMatch(source -> source.attest != null || !source.connection.isOpen())) {
            end(null);
        }
    }

    private void end(@Nullable Source giver) {
        ended = true;
        for (Source source : sources) {
            source.connection.close();
            if (source != giver) {
                source.blocks.close();
            }
        }
        result.accept(giver == null ? null : giver.blocks);
    }

    private final class Source implements Link.Listener {
        final Node node;
        final Connection connection;
        final SnapshotBlocks blocks = environment.newSpool();
        ByzantineFrame.@Nullable Attest attest;

        private SnapshotHash fingerprint = new SnapshotHash(0);
        private long allowedBytes;
        private boolean awaitsChunk;

        Source(Node node, long atMillis) {
            this.node = node;
            this.connection =
                    Connection.call(context.loop(), context.config(), node, new ByzantineFrame.AskCut(atMillis), this);
        }

        void pull(ByzantineFrame.Attest agreed) {
            allowedBytes = 2 * agreed.recordBytes() + SLACK_BYTES;
            fingerprint = new SnapshotHash(agreed.objects());
            connection.allowFrames(Math.min(agreed.largestBytes(), SizeLimits.MAX_BLOCK_BYTES) + SLACK_BYTES);
            context.loop()
                    .schedule(
                            patienceMillis + agreed.recordBytes() / MIN_BYTES_PER_MILLI,
                            () -> broken("it is too slow"));
            askNext();
        }

        @Override
        public void received(Frame frame) {
            if (frame instanceof Frame.Refused refused) {
                broken(MessageText.line(MessageText.cut(refused.reason(), 500)));
            } else if (attest == null && frame instanceof ByzantineFrame.Attest first) {
                attest = first;
                choose();
            } else if (awaitsChunk
                    && frame instanceof AdminFrame.Chunk chunk
                    && chunk.bytes().length() <= allowedBytes) {
                awaitsChunk = false;
                allowedBytes -= chunk.bytes().length();
                environment.inBackground(() -> store(chunk.bytes()));
            } else {
                throw MalformedException.unexpected(frame);
            }
        }

        @Override
        public void broken(String cause) {
            if (!ended) {
                LOG.warn("{} takes no snapshot from {}: {}", context.self().name(), node.name(), cause);
                connection.close();
                blocks.close();
                giving = giving == this ? null : giving;
                choose();
            }
        }

        private void askNext() {
            awaitsChunk = true;
            connection.send(new AdminFrame.NextChunk());
        }

        private void store(ByteSlice block) {
            try {
                fingerprint.read(block);
                blocks.append(block);
                ByzantineFrame.Attest found = fingerprint.isComplete() ? fingerprint.attest() : null;
                context.loop().execute(() -> stored(found));
            } catch (MalformedException | UncheckedIOException e) {
                context.loop().execute(() -> broken(String.valueOf(e.getMessage())));
            }
        }

        private void stored(ByzantineFrame.@Nullable Attest found) {
            if (giving != this) {
                return;
            }
            if (found == null) {
                askNext();
            } else if (found.equals(attest)) {
                end(this);
            } else {
                broken("it is not the one that the peers have vouched for");
            }
        }
    }
}
