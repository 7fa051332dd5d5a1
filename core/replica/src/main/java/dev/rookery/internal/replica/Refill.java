package dev.rookery.internal.replica;

import dev.rookery.Node;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Text;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Pulls a peer's snapshot into an empty partition. */
final class Refill implements Link.Listener {
    /** A block holds at least one object, and only the heap limits those. */
    private static final int MAX_BLOCK_BYTES = 1 << 30;

    /** The snapshot's position. */
    final CompletableFuture<Long> done = new CompletableFuture<>();

    private final Node donor;
    private final SnapshotReader reader;
    private final Connection connection;

    Refill(Partition empty, Node donor, long minPosition) {
        this.donor = donor;
        this.reader = empty.snapshotReader();
        this.connection = Connection.call(
                empty.site.loop(), empty.site.config(), donor, new Frame.AskSnapshot(minPosition), this);
        connection.allowFrames(MAX_BLOCK_BYTES);
    }

    @Override
    public void received(Frame frame) {
        if (frame instanceof Frame.Refused refused) {
            broken(Text.line(refused.reason()));
        } else if (frame instanceof Frame.Chunk chunk) {
            reader.read(chunk.bytes());
            if (reader.isComplete()) {
                connection.close();
                done.complete(reader.position());
            } else {
                connection.send(new Frame.NextChunk());
            }
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    @Override
    public void broken(String cause) {
        connection.close();
        done.completeExceptionally(new IOException("No snapshot from " + donor.name() + ": " + cause));
    }
}
