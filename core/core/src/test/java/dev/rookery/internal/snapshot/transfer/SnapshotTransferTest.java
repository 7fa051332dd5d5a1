package dev.rookery.internal.snapshot.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class SnapshotTransferTest implements SnapshotFetcher.Receiver {
    private static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)))
            .build();
    private static final long ROUND_TRIP_MILLIS = 20;
    private static final int BLOCK_BYTES = 256 << 10;
    private static final int WINDOW_BLOCKS = TransferWindow.MAX_BYTES / BLOCK_BYTES;
    private static final int BLOCKS = 1 + 3 * WINDOW_BLOCKS;

    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final SnapshotReader check = SnapshotReader.checking();
    private final List<Optional<Exception>> endings = new ArrayList<>();
    private int blocksReceived;

    @Test
    void aTransferTakesOneRoundTripForEachWindowOfBlocks() {
        fetch(loop);

        loop.pass(4 * ROUND_TRIP_MILLIS);

        assertThat(endings).containsExactly(Optional.empty());
        assertThat(blocksReceived).isEqualTo(BLOCKS);
    }

    @Test
    void aSlowDiskHoldsTheSenderToOneWindow() {
        List<Runnable> writes = new ArrayList<>();
        fetch(writes::add);

        loop.pass(5 * ROUND_TRIP_MILLIS);
        assertThat(blocksReceived).isOne();

        writes.remove(0).run();
        loop.pass(5 * ROUND_TRIP_MILLIS);
        assertThat(blocksReceived).isEqualTo(1 + WINDOW_BLOCKS);
    }

    @Test
    void aBlockBeyondTheWindowIsRefused() {
        SnapshotFetcher fetcher = fetch(write -> {});
        Frame block = new AdminFrame.Chunk(ByteSlice.of(new byte[BLOCK_BYTES]));
        for (int i = 0; i < WINDOW_BLOCKS; i++) {
            fetcher.received(block);
        }

        assertThatThrownBy(() -> fetcher.received(block)).isInstanceOf(MalformedException.class);
    }

    @Test
    void theBlocksThatHaveComeAreStoredThoughTheLinkBreaks() {
        SnapshotFetcher fetcher = fetch(write -> loop.schedule(1, write));
        while (blocksReceived < BLOCKS) {
            loop.pass(1);
        }
        assertThat(endings).isEmpty();

        fetcher.broken("the peer has left");
        loop.pass(WINDOW_BLOCKS);

        assertThat(endings).containsExactly(Optional.empty());
    }

    @Override
    public boolean store(ByteSlice block) {
        check.read(block);
        return check.isComplete();
    }

    @Override
    public void ended(Exception failure) {
        endings.add(Optional.ofNullable(failure));
    }

    private SnapshotFetcher fetch(Executor disk) {
        SnapshotFetcher fetcher =
                new SnapshotFetcher(loop, disk, CONFIG, CONFIG.nodes().get(0), new AdminFrame.AskSnapshot(0), this);
        fetcher.expectBlocks(SizeLimits.MAX_BLOCK_BYTES);
        return fetcher;
    }

    private Link connect(Node node, Link.Listener listener) {
        Link back = loop.linkTo(
                frame -> {
                    blocksReceived += frame instanceof AdminFrame.Chunk ? 1 : 0;
                    listener.received(frame);
                },
                ROUND_TRIP_MILLIS / 2);
        Link.Listener source = Connection.answer(
                loop,
                CONFIG,
                back,
                connection -> connection.listen(frame -> {
                    if (frame instanceof AdminFrame.AskSnapshot) {
                        send(connection);
                    }
                }));
        return loop.linkTo(source, ROUND_TRIP_MILLIS / 2);
    }

    private void send(Connection connection) {
        VirtualEnvironment environment = new VirtualEnvironment(loop, 1) {
            @Override
            public void propose(byte[] entry) {
                throw new AssertionError("A transfer logs nothing.");
            }
        };
        SnapshotSender sender = SnapshotSender.ofNewSnapshot(environment, connection, 0, () -> key -> true);
        SnapshotSink sink = sender.begin(new LogPosition(1, 0));
        // The snapshot's last records take a block of their own.
        for (int i = 1; i < BLOCKS; i++) {
            sink.object("key" + i, "", ByteSlice.of(new byte[BLOCK_BYTES]));
        }
        sink.finish(SessionTable.Saved.NONE, List.of(), ByteSlice.EMPTY);
        sender.taken();
    }
}
