package dev.rookery.internal.replica;

import dev.rookery.Node;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** Pulls a peer's snapshot into a spool, and keeps it if the engine is durable. Until then the replica loses nothing. */
final class Refill implements Link.Listener {
    final CompletableFuture<Spool> done = new CompletableFuture<>();

    private final Environment environment;
    private final Node donor;
    private final Spool spool;
    private final SnapshotReader check = SnapshotReader.checking();
    private final Connection connection;
    private boolean awaitsChunk = true;

    Refill(Site site, Node donor, long minPosition) {
        this.environment = site.environment();
        this.donor = donor;
        this.spool = environment.newSpool();
        this.connection = Connection.call(site.loop(), site.config(), donor, new Upkeep.AskSnapshot(minPosition), this);
        connection.allowFrames(Limits.MAX_BLOCK_BYTES);
    }

    @Override
    public void received(Frame frame) {
        if (frame instanceof Frame.Refused refused) {
            broken(Text.line(refused.reason()));
        } else if (awaitsChunk && frame instanceof Upkeep.Chunk chunk) {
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
        spool.close();
        done.completeExceptionally(new IOException("No snapshot from " + donor.name() + ": " + cause));
    }

    private void store(Bytes block) {
        try {
            spool.append(block);
            Durability durability = environment.durability();
            if (durability != null && check.isComplete()) {
                durability.keep(spool, check.checkpoint());
            } else if (durability != null) {
                spool.trickle();
            }
            environment.loop().execute(this::stored);
        } catch (UncheckedIOException e) {
            environment.loop().execute(() -> broken(String.valueOf(e.getMessage())));
        }
    }

    private void stored() {
        if (check.isComplete()) {
            done.complete(spool);
        } else {
            awaitsChunk = true;
            connection.send(new Upkeep.NextChunk());
        }
    }
}
