package com.example.library;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerTest {
    @Test
    void booksOutliveAServerThatIsKilled(@TempDir Path directory) throws IOException, InterruptedException {
        Path settings = directory.resolve("cluster.yaml");
        try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ServerSocket enginePort = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Files.writeString(settings, """
                    version: 1
                    name: library
                    engine: raft
                    nodes:
                      p0r0: {port: %d, engine-port: %d}
                    """.formatted(port.getLocalPort(), enginePort.getLocalPort()));
        }
        for (int start = 1; start <= 2; start++) {
            Process server = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            LibraryServer.class.getName(),
                            settings.toString(),
                            "p0r0")
                    .redirectErrorStream(true)
                    .redirectOutput(directory.resolve("server.log").toFile())
                    .start();
            try (Client client = Client.connect(ClusterConfig.load(settings))) {
                assertEquals(start, client.call(new Library.Buy("north/emma", 1)));
            } finally {
                server.destroyForcibly().waitFor();
            }
        }
    }
}
