package dev.rookery.internal.snapshot.transfer;

import dev.rookery.ClusterConfig;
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
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a snapshot from a {@link SnapshotSender}. It acknowledges each block once that is stored, so at most a
 * {@link TransferWindow} of blocks is in memory. For the loop's thread only.
 */
public final class SnapshotFetcher implements Link.Listener {
    /** Checks and stores the blocks. Only {@link #store} is called outside the loop. */
    public interface Receiver {
        /** Gets any frame other than a block or a refusal. */
        default void announced(Frame frame) {
            throw MalformedException.unexpected(frame);
        }

        /** Returns whether the block was the last. A {@link MalformedException} or a disk error fails the fetch. */
        boolean store(ByteSlice block);

        /** The failure is null if the last block is stored. */
        void ended(@Nullable Exception failure);
    }

    public final Connection connection;

    private final EventLoop loop;
    private final Executor background;
    private final Receiver receiver;

    private final TransferWindow window = new TransferWindow();
    /** The window's blocks. The first is being stored. */
    private final Queue<ByteSlice> unstored = new ArrayDeque<>();

    private boolean expectsBlocks;
    private boolean closed;

    /** Why the link broke. It is reported after the blocks that have come are stored, unless they end the snapshot. */
    private @Nullable IOException linkFailure;

    public SnapshotFetcher(
            EventLoop loop, Executor background, ClusterConfig config, Node source, Frame request, Receiver receiver) {
        this.loop = loop;
        this.background = background;
        this.receiver = receiver;
        this.connection = Connection.call(loop, config, source, request, this);
    }

    /** Fetches a trusted peer's snapshot into a spool, and with a durable engine makes it the snapshot on disk. */
    public static CompletableFuture<SnapshotBlocks> fromPeer(ReplicaContext context, Node peer, long minPosition) {
        DurableStorage storage = context.environment().storage();
        // Without a disk, the operator's word comes with a restart that has left this replica no state to accept.
        boolean takesUnconfirmed = storage == null && context.environment().acceptsNewResults();
        return fetch(context, peer, new AdminFrame.AskSnapshot(minPosition, takesUnconfirmed), storage);
    }

    /** As {@link #fromPeer}, but the disk keeps its snapshot, since the engine's log may not have got that far. */
    public static CompletableFuture<SnapshotBlocks> forRepair(ReplicaContext context, Node peer, long minPosition) {
        return fetch(context, peer, new AdminFrame.AskSnapshot(minPosition), null);
    }

    private static CompletableFuture<SnapshotBlocks> fetch(
            ReplicaContext context, Node peer, AdminFrame.AskSnapshot request, @Nullable DurableStorage storage) {
        Environment environment = context.environment();
        SnapshotBlocks blocks = environment.newSpool();
        SnapshotReader check = SnapshotReader.checking();
        CompletableFuture<SnapshotBlocks> done = new CompletableFuture<>();
        Receiver receiver = new Receiver() {
            @Override
            public boolean store(ByteSlice block) {
                check.read(block);
                blocks.append(block);
                if (storage != null && check.isComplete()) {
                    storage.keep(blocks, check.checkpoint());
                } else if (storage != null) {
                    blocks.syncIfLarge();
                }
                return check.isComplete();
            }

            @Override
            public void ended(@Nullable Exception failure) {
                if (failure == null) {
                    done.complete(blocks);
                } else {
                    blocks.close();
                    done.completeExceptionally(
                            new IOException("No snapshot from " + peer.name() + ": " + failure.getMessage()));
                }
            }
        };

        new SnapshotFetcher(context.loop(), environment::inBackground, context.config(), peer, request, receiver)
                .expectBlocks(SizeLimits.MAX_BLOCK_BYTES);
        return done;
    }

    /** Until this call, a block from the sender breaks the link. */
    public void expectBlocks(int maxFrameBytes) {
        expectsBlocks = true;
        connection.allowFrames(maxFrameBytes);
    }

    /** Acknowledges the oldest frame that is not acknowledged yet, which makes room for another block. */
    public void requestBlock() {
        connection.send(new AdminFrame.NextChunk());
    }

    /** Ends the fetch and tells the receiver, unless the fetch has ended already. */
    public void end(@Nullable Exception failure) {
        if (!closed) {
            close();
            receiver.ended(failure);
        }
    }

    /** Ends the fetch without telling the receiver. */
    public void close() {
        closed = true;
        connection.close();
    }

    @Override
    public void received(Frame frame) {
        if (frame instanceof Frame.Refused refused) {
            broken(MessageText.line(MessageText.truncate(refused.reason(), 500)));
        } else if (!(frame instanceof AdminFrame.Chunk chunk)) {
            receiver.announced(frame);
        } else if (expectsBlocks && window.hasRoom()) {
            window.add(chunk.bytes().length());
            unstored.add(chunk.bytes());
            if (unstored.size() == 1) {
                storeNext();
            }
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    @Override
    public void broken(String cause) {
        connection.close();
        linkFailure = new IOException(cause);
        if (unstored.isEmpty()) {
            end(linkFailure);
        }
    }

    private void storeNext() {
        ByteSlice block = unstored.element();
        background.execute(() -> store(block));
    }

    private void store(ByteSlice block) {
        try {
            boolean last = receiver.store(block);
            loop.execute(() -> stored(last));
        } catch (MalformedException | UncheckedIOException e) {
            loop.execute(() -> end(e));
        }
    }

    private void stored(boolean last) {
        window.removeOldest();
        unstored.remove();
        if (last || (linkFailure != null && unstored.isEmpty())) {
            end(last ? null : linkFailure);
        } else if (!closed) {
            requestBlock();
            if (!unstored.isEmpty()) {
                storeNext();
            }
        }
    }
}
