package dev.rookery.internal.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.consensus.FreePorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FrameSocketTest {
    private static final int MAX_FRAME_BYTES = 8;

    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    private final SocketLoop loop =
            new SocketLoop("test", true, MAX_FRAME_BYTES, cause -> events.add("failed: " + cause));
    private final InetSocketAddress address =
            new InetSocketAddress(InetAddress.getLoopbackAddress(), FreePorts.reserve());

    private record Recorder(BlockingQueue<String> events) implements FrameSocket.Listener {
        @Override
        public void received(ByteBuffer frame) {
            events.add(UTF_8.decode(frame).toString());
        }

        @Override
        public void broken(String cause) {
            events.add("broken: " + cause);
        }
    }

    @BeforeEach
    void listen() throws IOException {
        loop.bind(address, () -> new SocketLoop.Endpoint(loop, null, socket -> new Recorder(events)));
    }

    @AfterEach
    void close() {
        loop.close();
    }

    private FrameSocket dial() {
        return loop.dial(
                address.getHostString(), address.getPort(), null, socket -> new Recorder(new LinkedBlockingQueue<>()));
    }

    @Test
    void framesWrittenWhileConnectingArriveInOrderUntilOneIsTooLarge() throws InterruptedException {
        loop.execute(() -> {
            FrameSocket socket = dial();
            socket.write("-first-".getBytes(UTF_8), 1, 5);
            socket.write("sec".getBytes(UTF_8), "ond".getBytes(UTF_8), 0, 3);
            socket.write(new byte[MAX_FRAME_BYTES + 1], 0, MAX_FRAME_BYTES + 1);
            socket.flush();
        });
        assertThat(events.poll(1, MINUTES)).isEqualTo("first");
        assertThat(events.poll(1, MINUTES)).isEqualTo("second");
        assertThat(events.poll(1, MINUTES)).startsWith("broken: ").contains("a frame of 9 bytes");
    }

    @Test
    void theQueuedBytesAreCountedBelowAndAboveTheWaterMarks() throws Exception {
        int frameBytes = 700_000;
        List<Long> sizes = CompletableFuture.supplyAsync(
                        () -> {
                            FrameSocket socket = dial();
                            List<Long> queued = new ArrayList<>();
                            for (int i = 0; i < 6; i++) {
                                queued.add(socket.queuedBytes());
                                socket.write(new byte[frameBytes], 0, frameBytes);
                            }
                            socket.close();
                            return queued;
                        },
                        loop)
                .get(1, MINUTES);
        for (int frames = 0; frames < 6; frames++) {
            assertThat(sizes.get(frames)).isBetween((long) frames * frameBytes, frames * (frameBytes + 200L));
        }
    }
}
