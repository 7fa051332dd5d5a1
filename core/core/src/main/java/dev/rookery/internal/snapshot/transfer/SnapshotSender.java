package dev.rookery.internal.snapshot.transfer;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.snapshot.capture.SnapshotDigestStatus;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends a snapshot to a peer or a backup. The snapshot is the one on disk, or a new one that is spooled as fast as the
 * disk allows. The first frame goes alone, since a backup reads its partitions one after another, and a Byzantine
 * replica only one of its peers. Once that frame is acknowledged, the sender keeps a {@link TransferWindow} full.
 */
public final class SnapshotSender implements SnapshotCoordinator.SnapshotConsumer, Link.Listener {
    private final Environment environment;
    private final Connection connection;
    private final long minPosition;
    private SnapshotDigestStatus.Need need = SnapshotDigestStatus.Need.COMPARED;
    private final Supplier<Predicate<String>> keys;
    private final SnapshotBlocks blocks;
    private final SnapshotReader check = SnapshotReader.checking();
    private final Function<MalformedException, RuntimeException> onDamage;
    private final TransferWindow unacknowledged = new TransferWindow();
    private boolean hasSent;
    /** Whether a frame is being made in the background. */
    private boolean isReading;

    private boolean hasSentAll;
    private @Nullable ServiceSchema schema;

    private SnapshotSender(
            Environment environment,
            Connection connection,
            long minPosition,
            Supplier<Predicate<String>> keys,
            SnapshotBlocks blocks,
            Function<MalformedException, RuntimeException> onDamage) {
        this.environment = environment;
        this.connection = connection;
        this.minPosition = minPosition;
        this.keys = keys;
        this.blocks = blocks;
        this.onDamage = onDamage;
        connection.onEnd(blocks::close);
        connection.listen(this);
    }

    /** A sender of a new snapshot, for the {@link SnapshotCoordinator}. The key filter is chosen when that begins. */
    public static SnapshotSender ofNewSnapshot(
            Environment environment, Connection connection, long minPosition, Supplier<Predicate<String>> keys) {
        return new SnapshotSender(environment, connection, minPosition, keys, environment.newSpool(), e -> e);
    }

    /** A sender of a new snapshot of all keys, for a replica of the same partition. */
    public static SnapshotSender forPeer(Environment environment, Connection connection, AdminFrame.AskSnapshot ask) {
        SnapshotSender sender = ofNewSnapshot(environment, connection, ask.minPosition(), () -> key -> true);
        sender.need = ask.takesUnconfirmed() ? SnapshotDigestStatus.Need.NOTHING : SnapshotDigestStatus.Need.CONFIRMED;
        return sender;
    }

    public static void sendStored(Environment environment, Connection connection, DurableStorage.Stored stored) {
        new SnapshotSender(environment, connection, 0, () -> key -> true, stored.blocks(), stored.damage()).sendNext();
    }

    /** Has a new snapshot start with the schema of its objects, as a backup's does. Call before it begins. */
    public void describe(ServiceSchema ofObjects) {
        schema = ofObjects;
    }

    @Override
    public long minPosition() {
        return minPosition;
    }

    @Override
    public SnapshotDigestStatus.Need need() {
        return need;
    }

    @Override
    public boolean isWaiting() {
        return connection.isOpen();
    }

    @Override
    public SnapshotSink begin(LogPosition at) {
        return begin(at, block -> {});
    }

    /** As {@link #begin(LogPosition)}. The observer sees each block as it is written, on the writer's thread. */
    public SnapshotSink begin(LogPosition at, Consumer<ByteSlice> observer) {
        SnapshotWriter writer = new SnapshotWriter(at, observer.andThen(blocks::append));
        if (schema != null) {
            writer.schema(schema);
        }
        Predicate<String> chosen = keys.get();
        return new SnapshotSink() {
            @Override
            public void object(String key, String name, ByteSlice encoded) {
                if (chosen.test(key)) {
                    writer.object(key, name, encoded);
                }
            }

            @Override
            public void finish(SessionTable.Saved sessions, List<ByteSlice> multiPartitionRecords, ByteSlice control) {
                writer.finish(sessions, multiPartitionRecords, control);
            }
        };
    }

    @Override
    public void taken() {
        sendNext();
    }

    @Override
    public void failed(String why) {
        connection.finish(new Frame.Refused(MessageText.truncate(why, 500)));
    }

    @Override
    public void received(Frame frame) {
        if (unacknowledged.isEmpty() || !(frame instanceof AdminFrame.NextChunk)) {
            throw MalformedException.unexpected(frame);
        }
        unacknowledged.removeOldest();
        sendNext();
    }

    private void sendNext() {
        if (isReading || hasSentAll || !unacknowledged.hasRoom() || !connection.isOpen()) {
            return;
        }
        send(() -> {
            ByteSlice block = blocks.takeRequired();
            check.read(block);
            return new AdminFrame.Chunk(block);
        });
    }

    /** Makes a frame in the background and sends it. Blocks follow once the receiver has acknowledged it. */
    public void send(Supplier<Frame> next) {
        isReading = true;
        environment.inBackground(() -> {
            try {
                Frame frame = next.get();
                boolean isLast = check.isComplete();
                environment.loop().execute(() -> made(frame, isLast));
            } catch (UncheckedIOException e) {
                environment.loop().execute(() -> failed(String.valueOf(e.getMessage())));
            } catch (MalformedException e) {
                // The stored snapshot is damaged, so this replica could not restart from it either.
                throw onDamage.apply(e);
            }
        });
    }

    private void made(Frame frame, boolean isLast) {
        // A faulty receiver could fill the heap by acknowledging blocks and not reading them.
        if (connection.excessBytes() > SizeLimits.MAX_BLOCK_BYTES / 16) {
            connection.close();
            return;
        }
        unacknowledged.add(
                hasSent && frame instanceof AdminFrame.Chunk chunk
                        ? chunk.bytes().length()
                        : TransferWindow.MAX_BYTES);
        hasSent = true;
        hasSentAll = isLast;
        isReading = false;
        connection.send(frame);
        sendNext();
    }
}
