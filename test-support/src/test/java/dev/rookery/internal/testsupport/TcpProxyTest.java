package dev.rookery.internal.testsupport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpProxyTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 50})
    void bytesArriveInOrderAfterTheDelayAndBeforeTheEndOfTheStream(int delayMillis) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        byte[] sent = new byte[10_000];
        new Random(1).nextBytes(sent);
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
                TcpProxy proxy = new TcpProxy()) {
            proxy.delay(Duration.ofMillis(delayMillis));
            proxy.forwardTo(server.getLocalPort());
            long startNanos = System.nanoTime();
            try (Socket caller = new Socket(loopback, proxy.port())) {
                for (int offset = 0; offset < sent.length; offset += 100) {
                    caller.getOutputStream().write(sent, offset, 100);
                }
            }

            try (Socket target = server.accept()) {
                assertThat(target.getInputStream().readNBytes(sent.length)).isEqualTo(sent);
                assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
                        .isGreaterThanOrEqualTo(Duration.ofMillis(delayMillis));
                assertThat(target.getInputStream().read()).isEqualTo(-1);
            }
            assertThat(TcpProxy.bytes(List.of(proxy))).isEqualTo(sent.length);
        }
    }
}
