package dev.rookery.internal.snapshot.transfer;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** Pulls a peer's snapshot into a spool, and keeps it if the engine is durable. Until then the replica loses nothing. */
public final class SnapshotFetcher implements Link.Listener {
    public final CompletableFuture<SnapshotBlocks> done = new CompletableFuture<>();

    private final Environment environment;
    private final Node donor;
    private final SnapshotBlocks blocks;
    private final SnapshotReader check = SnapshotReader.checking();
    private final Connection connection;
    private boolean awaitsChunk = true;

    public SnapshotFetcher(ReplicaContext context, Node donor, long minPosition) {
        this.environment = context.environment();
        this.donor = donor;
        this.blocks = environment.newSpool();
        this.connection =
                Connection.call(context.loop(), context.config(), donor, new AdminFrame.AskSnapshot(minPosition), this);
        connection.allowFrames(SizeLimits.MAX_BLOCK_BYTES);
    }

    @Override
    public void received(Frame frame) {
        if (frame instanceof Frame.Refused refused) {
            broken(MessageText.line(refused.reason()));
        } else if (awaitsChunk && frame instanceof AdminFrame.Chunk chunk) {
            awaitsChunk = false;
            check.read(chunk.bytes());
            if (check.isComplete()) {
                connection.close();
            }
            environment.inBackground(() -> store(chunk.bytes()));
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    @Override
    public void broken(String cause) {
        connection.close();
        blocks.close();
        done.completeExceptionally(new IOException("No snapshot from " + donor.name() + ": " + cause));
    }

    private void store(ByteSlice block) {
        try {
            blocks.append(block);
            DurableStorage storage = environment.storage();
            if (storage != null && check.isComplete()) {
                storage.keep(blocks, check.checkpoint());
            } else if (storage != null) {
                blocks.trickle();
            }
            environment.loop().execute(this::stored);
        } catch (UncheckedIOException e) {
            environment.loop().execute(() -> broken(String.valueOf(e.getMessage())));
        }
    }

    private void stored() {
        if (check.isComplete()) {
            done.complete(blocks);
        } else {
            awaitsChunk = true;
            connection.send(new AdminFrame.NextChunk());
        }
    }
}
