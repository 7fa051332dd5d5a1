package dev.rookery.internal.byzantine;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.snapshot.Fingerprint;
import dev.rookery.internal.snapshot.Image;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a snapshot for a peer, says what it is, and sends its blocks if the peer asks for them. */
final class Donor implements Link.Listener {
    final Connection connection;

    private final Clerk clerk;
    private final Environment environment;
    private final long atMillis;
    private final Spool spool;
    private final Fingerprint fingerprint = new Fingerprint(Long.MAX_VALUE);

    private boolean requested;
    private boolean begun;
    private boolean awaitsRequest;

    Donor(Clerk clerk, Connection connection, long atMillis) {
        this.clerk = clerk;
        this.connection = connection;
        this.atMillis = atMillis;
        this.environment = clerk.ward.site().environment();
        this.spool = environment.newSpool();
        connection.onEnd(spool::close);
        connection.listen(this);
    }

    /** Between two entries. */
    void look() {
        if (!requested && clerk.ward.site().sessions().nowMillis() >= atMillis) {
            requested = true;
            clerk.ward.cut(connection, this::begin, this::end);
        }
    }

    @Override
    public void received(Frame frame) {
        if (!awaitsRequest || !(frame instanceof Upkeep.NextChunk)) {
            throw MalformedException.unexpected(frame);
        }
        awaitsRequest = false;
        answer(() -> {
            Bytes block = spool.take();
            return block == null ? null : new Upkeep.Chunk(block);
        });
    }

    private Image begin(Checkpoint at) {
        begun = true;
        clerk.holdReceipts();
        return new SnapshotWriter(at, block -> {
            fingerprint.read(block);
            spool.append(block);
        });
    }

    private void end(@Nullable String failure) {
        if (begun) {
            clerk.releaseReceipts();
        }
        if (failure == null) {
            answer(fingerprint::attest);
        } else {
            connection.finish(new Frame.Refused(Text.cut(failure, 500)));
        }
    }

    /** Makes the frame away from the loop. Without one, it hangs up. */
    private void answer(Supplier<@Nullable Frame> slow) {
        environment.inBackground(() -> {
            try {
                Frame frame = slow.get();
                environment.loop().execute(() -> {
                    if (frame == null || connection.excessBytes() > Limits.MAX_BLOCK_BYTES / 16) {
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
