package dev.rookery.internal.replica;

import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.snapshot.Image;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Text;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Gives a peer a snapshot: it is spooled as fast as the disk takes it, and sent block by block as the peer asks. */
final class Donation implements Cuts.Taker, Link.Listener {
    private final Environment environment;
    private final Connection connection;
    private final long minPosition;
    private final Spool spool;
    private boolean awaitsRequest;

    Donation(Environment environment, Connection connection, long minPosition) {
        this.environment = environment;
        this.connection = connection;
        this.minPosition = minPosition;
        Spool opened = environment.newSpool();
        this.spool = opened;
        connection.onEnd(opened::close);
    }

    @Override
    public long minPosition() {
        return minPosition;
    }

    @Override
    public boolean isWaiting() {
        return connection.isOpen();
    }

    @Override
    public Image begin(long position) {
        return new SnapshotWriter(position, spool::append);
    }

    @Override
    public void taken() {
        sendNext();
    }

    @Override
    public void failed(String why) {
        connection.finish(new Frame.Refused(Text.cut(why, 500)));
    }

    @Override
    public void received(Frame frame) {
        if (!awaitsRequest || !(frame instanceof Frame.NextChunk)) {
            throw MalformedException.unexpected(frame);
        }
        awaitsRequest = false;
        sendNext();
    }

    private void sendNext() {
        environment.inBackground(() -> {
            try {
                Bytes block = spool.take();
                environment.loop().execute(() -> send(block));
            } catch (UncheckedIOException e) {
                environment.loop().execute(() -> failed(String.valueOf(e.getMessage())));
            }
        });
    }

    private void send(@Nullable Bytes block) {
        if (block == null) {
            failed("the snapshot has no more blocks");
        } else {
            awaitsRequest = true;
            connection.send(new Frame.Chunk(block));
        }
    }
}
