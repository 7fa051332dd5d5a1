package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.consensus.TestGroup;
import dev.rookery.internal.socket.SocketLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.BytesValue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("FutureReturnValueIgnored") // The loop hands the call's future back, and the test waits for it.
class RpcClientTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final SocketLoop loop =
            new SocketLoop("rpc-client-test", true, RaftHello.BYTES, Throwable::printStackTrace);
    private long nowNanos = System.nanoTime();

    @AfterEach
    void stop() {
        loop.close();
    }

    @Test
    void aPeerIsSilentOnlyOnceItTakesNoMoreOfALargeRequest(@TempDir Path directory) throws IOException {
        EngineSettings settings = new TestGroup(new RaftProvider(), 1, directory).settings(0);
        BytesValue request = BytesValue.of(ByteString.copyFrom(new byte[32 << 20]));
        try (ServerSocket port = new ServerSocket()) {
            port.setReceiveBufferSize(64 << 10);
            port.setSoTimeout((int) PATIENCE.toMillis());
            port.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Member peer = TestGroup.member(1, 1, (InetSocketAddress) port.getLocalSocketAddress());
            RpcClient client = new RpcClient(loop, new RaftHello(settings), RatisPeers.peer(peer), settings);
            CompletableFuture<BytesValue> reply = CompletableFuture.supplyAsync(
                            () -> client.call(RpcFrame.Kind.APPEND_ENTRIES, request, BytesValue.parser(), false), loop)
                    .join();
            try (Socket slow = port.accept()) {
                slow.setSoTimeout((int) PATIENCE.toMillis());
                slow.getInputStream().skipNBytes(1);
                tickAfter(Duration.ZERO, client);

                // This is more than the operating system buffers.
                slow.getInputStream().skipNBytes(16 << 20);
                tickAfter(Duration.ofHours(1), client);
                assertThat(reply).isNotDone();

                await().atMost(PATIENCE).pollInSameThread().until(() -> {
                    tickAfter(Duration.ofHours(1), client);
                    return reply.isCompletedExceptionally();
                });
            }
        }
    }

    private void tickAfter(Duration time, RpcClient client) {
        nowNanos += time.toNanos();
        CompletableFuture.runAsync(() -> client.tick(nowNanos), loop).join();
    }
}
