package dev.rookery.internal.byzantine;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotHash;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a snapshot for a peer, says what it is, and sends its blocks if the peer asks for them. */
final class AttestedSnapshotSender implements Link.Listener {
    final Connection connection;

    private final ByzantineLogApplier applier;
    private final Environment environment;
    private final long atMillis;
    private final SnapshotBlocks blocks;
    private final SnapshotHash fingerprint = new SnapshotHash(Long.MAX_VALUE);

    private boolean requested;
    private boolean begun;
    private boolean awaitsRequest;

    AttestedSnapshotSender(ByzantineLogApplier applier, Connection connection, long atMillis) {
        this.applier = applier;
        this.connection = connection;
        this.atMillis = atMillis;
        this.environment = applier.port.context().environment();
        this.blocks = environment.newSpool();
        connection.onEnd(blocks::close);
        connection.listen(this);
    }

    /** Between two entries. */
    void look() {
        if (!requested && applier.port.state().sessions().nowMillis() >= atMillis) {
            requested = true;
            applier.port.cut(connection, this::begin, this::end);
        }
    }

    @Override
    public void received(Frame frame) {
        if (!awaitsRequest || !(frame instanceof AdminFrame.NextChunk)) {
            throw MalformedException.unexpected(frame);
        }
        awaitsRequest = false;
        answer(() -> {
            ByteSlice block = blocks.take();
            return block == null ? null : new AdminFrame.Chunk(block);
        });
    }

    private SnapshotSink begin(LogPosition at) {
        begun = true;
        applier.holdReceipts();
        return new SnapshotWriter(at, block -> {
            fingerprint.read(block);
            blocks.append(block);
        });
    }

    private void end(@Nullable String failure) {
        if (begun) {
            applier.releaseReceipts();
        }
        if (failure == null) {
            answer(fingerprint::attest);
        } else {
            connection.finish(new Frame.Refused(MessageText.cut(failure, 500)));
        }
    }

    /** Makes the frame away from the loop. Without one, it hangs up. */
    private void answer(Supplier<@Nullable Frame> slow) {
        environment.inBackground(() -> {
            try {
                Frame frame = slow.get();
                environment.loop().execute(() -> {
                    if (frame == null || connection.excessBytes() > SizeLimits.MAX_BLOCK_BYTES / 16) {
                        connection.close();
                    } else {
                        awaitsRequest = true;
                        connection.send(frame);
                    }
                });
            } catch (UncheckedIOException e) {
                environment.loop().execute(connection::close);
            }
        });
    }
}
