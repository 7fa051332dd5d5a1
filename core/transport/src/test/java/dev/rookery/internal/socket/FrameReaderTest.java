package dev.rookery.internal.socket;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.consensus.FreePorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An accepted connection, with and without I/O threads. */
class FrameReaderTest {
    private static final int SMALL_LIMIT = 8;
    private static final int LARGE_LIMIT = 1 << 20;

    private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();
    private final Set<Boolean> preparedOnLoop = ConcurrentHashMap.newKeySet();
    private final AtomicLong preparedBytes = new AtomicLong();
    private final CompletableFuture<FrameSocket> accepted = new CompletableFuture<>();
    private final CompletableFuture<Void> gate = new CompletableFuture<>();
    private volatile Runnable onPrepare = () -> {};
    private SocketLoop loop;
    private Socket peer;

    @AfterEach
    void close() throws IOException {
        gate.complete(null);
        peer.close();
        loop.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void framesComeWholeAndInOrderHoweverTheyAreCutAndThenTheEnd(int ioThreads) throws Exception {
        connect(ioThreads, LARGE_LIMIT, (socket, frame) -> {});
        Random random = new Random(ioThreads);
        List<byte[]> frames = IntStream.range(0, 200)
                .mapToObj(i -> new byte[1 + random.nextInt(1 << random.nextInt(19))])
                .toList();
        frames.forEach(random::nextBytes);

        byte[] stream = stream(frames);
        for (int at = 0, count; at < stream.length; at += count) {
            count = Math.min(stream.length - at, 1 + random.nextInt(1 << random.nextInt(17)));
            peer.getOutputStream().write(stream, at, count);
        }
        peer.close();

        for (byte[] frame : frames) {
            assertThat(next()).isEqualTo(ByteBuffer.wrap(frame));
        }
        assertThat(next()).asString().startsWith("broken: ");
        assertThat(preparedOnLoop).containsExactly(ioThreads == 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aFrameCanRaiseTheLimitForThoseRightBehindIt(int ioThreads) throws Exception {
        connect(ioThreads, SMALL_LIMIT, (socket, frame) -> socket.allowFrames(LARGE_LIMIT));

        peer.getOutputStream().write(stream(List.of(new byte[1], new byte[100], new byte[200_000])));

        assertThat(List.of(next(), next(), next()))
                .containsExactly(ByteBuffer.allocate(1), ByteBuffer.allocate(100), ByteBuffer.allocate(200_000));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aWholeFrameOverTheLimitIsRefusedAndSoIsAllAfterIt(int ioThreads) throws Exception {
        connect(ioThreads, SMALL_LIMIT, (socket, frame) -> {});

        peer.getOutputStream().write(stream(List.of(new byte[1], new byte[SMALL_LIMIT + 1], new byte[1])));

        assertThat(next()).isEqualTo(ByteBuffer.allocate(1));
        assertThat(next()).asString().contains("a frame of 9 bytes");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aLengthOverTheLimitIsRefusedWithoutItsFrame(int ioThreads) throws Exception {
        connect(ioThreads, SMALL_LIMIT, (socket, frame) -> {});

        peer.getOutputStream().write(new byte[] {0, 0, 0, 1, 0, 0, 1, 0, 0});

        assertThat(next()).isEqualTo(ByteBuffer.allocate(1));
        assertThat(next()).asString().contains("a frame of 65536 bytes");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void whatIsSentBeforeTheCloseArrives(int ioThreads) throws Exception {
        connect(ioThreads, SMALL_LIMIT, (socket, frame) -> {
            socket.write(frame.array(), frame.arrayOffset(), frame.remaining());
            socket.flush();
            socket.close();
        });
        byte[] stream = stream(List.of(new byte[] {7}));

        peer.getOutputStream().write(stream);

        assertThat(peer.getInputStream().readAllBytes()).isEqualTo(stream);
    }

    @Test
    void anIoThreadStopsReadingWhileTheLoopIsBehind() throws Exception {
        connect(1, LARGE_LIMIT, (socket, frame) -> gate.join());
        List<byte[]> frames =
                IntStream.range(0, 500).mapToObj(i -> new byte[8192]).toList();
        CompletableFuture<Void> full = new CompletableFuture<>();
        AtomicLong mostAhead = new AtomicLong();
        onPrepare = () -> {
            long ahead = preparedBytes.get() - 8192L * events.size();
            mostAhead.accumulateAndGet(ahead, Math::max);
            if (ahead > FrameReader.MAX_QUEUED_BYTES / 2) {
                full.complete(null);
            }
        };
        Thread writer = new Thread(() -> {
            try {
                peer.getOutputStream().write(stream(frames));
            } catch (IOException e) {
                events.add(e);
            }
        });
        writer.start();
        full.get(1, MINUTES);

        // Each pass of the I/O thread would read more, if it were still reading.
        for (int pass = 0; pass < 100; pass++) {
            CompletableFuture<Void> passed = new CompletableFuture<>();
            loop.afterIoThreads(() -> passed.complete(null));
            passed.get(1, MINUTES);
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        onPrepare = () -> {
            if (preparedBytes.get() == 8192L * frames.size()) {
                done.complete(null);
            }
        };
        assertThat(mostAhead).hasValueLessThan(2L * FrameReader.MAX_QUEUED_BYTES);
        gate.complete(null);

        done.get(1, MINUTES);
        writer.join();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aFailureWhilePreparingStopsTheLoop(int ioThreads) throws Exception {
        connect(ioThreads, SMALL_LIMIT, (socket, frame) -> {});
        IllegalStateException failure = new IllegalStateException("on purpose");
        onPrepare = () -> {
            throw failure;
        };

        peer.getOutputStream().write(stream(List.of(new byte[1])));

        assertThat(next()).isSameAs(failure);
    }

    private void connect(int ioThreads, int maxFrameBytes, BiConsumer<FrameSocket, ByteBuffer> onFrame)
            throws Exception {
        loop = new SocketLoop("test", true, maxFrameBytes, ioThreads, events::add);
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), FreePorts.reserve());
        loop.bind(
                address,
                () -> new SocketLoop.Endpoint(loop, null, socket -> {
                    loop.execute(() -> accepted.complete(socket));
                    return new Recorder(socket, onFrame);
                }));
        peer = new Socket(address.getAddress(), address.getPort());
        peer.setTcpNoDelay(true);
        accepted.get(1, MINUTES);
    }

    private Object next() throws InterruptedException {
        return events.poll(1, MINUTES);
    }

    private static byte[] stream(List<byte[]> frames) {
        ByteBuffer out = ByteBuffer.allocate(
                frames.stream().mapToInt(frame -> Integer.BYTES + frame.length).sum());
        frames.forEach(frame -> out.putInt(frame.length).put(frame));
        return out.array();
    }

    private final class Recorder implements FrameSocket.Listener {
        private final FrameSocket socket;
        private final BiConsumer<FrameSocket, ByteBuffer> onFrame;

        Recorder(FrameSocket socket, BiConsumer<FrameSocket, ByteBuffer> onFrame) {
            this.socket = socket;
            this.onFrame = onFrame;
        }

        @Override
        public Runnable prepare(ByteBuffer frame) {
            preparedOnLoop.add(loop.inLoop());
            preparedBytes.addAndGet(frame.remaining());
            onPrepare.run();
            return () -> received(frame);
        }

        @Override
        public void received(ByteBuffer frame) {
            events.add(loop.inLoop() ? frame : "off the loop");
            onFrame.accept(socket, frame);
        }

        @Override
        public void broken(String cause) {
            events.add("broken: " + cause);
        }
    }
}
