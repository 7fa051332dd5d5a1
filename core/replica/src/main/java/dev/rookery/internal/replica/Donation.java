package dev.rookery.internal.replica;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.snapshot.Image;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Gives a snapshot to a peer or a backup, block by block as they ask. It is the one on disk, or a cut that is spooled as
 * fast as the disk takes it.
 */
final class Donation implements Cuts.Taker, Link.Listener {
    private final Environment environment;
    private final Connection connection;
    private final long minPosition;
    private final Supplier<Predicate<String>> keys;
    private final Spool spool;
    private final SnapshotReader check = SnapshotReader.checking();
    private final Function<MalformedException, RuntimeException> damage;
    private boolean awaitsRequest;

    private Donation(
            Environment environment,
            Connection connection,
            long minPosition,
            Supplier<Predicate<String>> keys,
            Spool spool,
            Function<MalformedException, RuntimeException> damage) {
        this.environment = environment;
        this.connection = connection;
        this.minPosition = minPosition;
        this.keys = keys;
        this.spool = spool;
        this.damage = damage;
        connection.onEnd(spool::close);
        connection.listen(this);
    }

    /** Of the cut that it is given to, and of the keys that are chosen when it begins. */
    static Donation ofCut(
            Environment environment, Connection connection, long minPosition, Supplier<Predicate<String>> keys) {
        return new Donation(environment, connection, minPosition, keys, environment.newSpool(), e -> e);
    }

    static void give(Environment environment, Connection connection, Durability.Stored stored) {
        new Donation(environment, connection, 0, () -> key -> true, stored.blocks(), stored.damage()).sendNext();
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
    public Image begin(Checkpoint at) {
        SnapshotWriter writer = new SnapshotWriter(at, spool::append);
        Predicate<String> chosen = keys.get();
        return new Image() {
            @Override
            public void object(String key, String name, Bytes encoded) {
                if (chosen.test(key)) {
                    writer.object(key, name, encoded);
                }
            }

            @Override
            public void finish(Sessions.Saved sessions, List<Bytes> crossing, Bytes control) {
                writer.finish(sessions, crossing, control);
            }
        };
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
        if (!awaitsRequest || check.isComplete() || !(frame instanceof Upkeep.NextChunk)) {
            throw MalformedException.unexpected(frame);
        }
        awaitsRequest = false;
        sendNext();
    }

    private void sendNext() {
        environment.inBackground(() -> {
            try {
                Bytes block = Loading.take(spool);
                check.read(block);
                environment.loop().execute(() -> {
                    awaitsRequest = true;
                    connection.send(new Upkeep.Chunk(block));
                });
            } catch (UncheckedIOException e) {
                environment.loop().execute(() -> failed(String.valueOf(e.getMessage())));
            } catch (MalformedException e) {
                // This replica could not start from it either.
                throw damage.apply(e);
            }
        });
    }
}
