package dev.rookery.internal.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Clusters;
import dev.rookery.Counters;
import dev.rookery.Node;
import dev.rookery.Server;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.storage.SnapshotName;
import dev.rookery.internal.testsupport.JavaCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills a server process that takes one checkpoint after another under load. */
class KilledServerTest {
    private static final int KEYS = 400;
    private static final int OUTSTANDING = 200;

    /** Runs until it is killed, or until the test's process has gone. */
    public static final class Main {
        private Main() {}

        public static void main(String[] args) throws IOException {
            Server.start(ClusterConfig.load(Path.of(args[0])), "p0r0", new Counters());
            System.in.readAllBytes();
            Runtime.getRuntime().halt(1);
        }
    }

    @TempDir
    Path directory;

    @Test
    void everyCommandTakesEffectOnceAndNothingIsLeftInTheTemporaryDirectory() throws IOException {
        Node node = LoopbackNodes.nodes(1, 1).get(0);
        Path settings = Files.writeString(
                directory.resolve("cluster.yaml"), """
                version: 1
                name: killed
                store: disk
                store-cache: 64KiB
                snapshot-after: 16KiB
                scheduler: late
                workers: 4
                nodes:
                  p0r0: {host: "%s", port: %d, engine-port: %d}
                """.formatted(node.host(), node.port(), node.enginePort()));
        Path temporary = Files.createDirectory(directory.resolve("tmp"));
        ProcessBuilder server = JavaCommand.of(
                        List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + temporary),
                        Main.class.getName(),
                        List.of(settings.toString()))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("server.log").toFile()));
        AtomicBoolean enough = new AtomicBoolean();
        Process process = server.start();
        try (Client client = Client.builder(ClusterConfig.load(settings))
                .timeout(Clusters.PATIENCE)
                .connect()) {
            CompletableFuture<Void> load =
                    CompletableFuture.runAsync(() -> addUntil(client, enough), task -> new Thread(task).start());
            awaitCheckpoints(load, 8);
            process.destroyForcibly().onExit().join();
            process = server.start();
            awaitCheckpoints(load, 4);
            enough.set(true);
            load.join();
        } finally {
            enough.set(true);
            process.destroyForcibly().onExit().join();
        }

        try (Stream<Path> left = Files.list(temporary)) {
            assertThat(left.map(Path::getFileName).map(Path::toString))
                    .noneMatch(name -> name.matches(".*(rocksdb|rookery).*"));
        }
    }

    /** Each key's sum must rise by one with each command. A checkpoint that is at no position repeats some. */
    private static void addUntil(Client client, AtomicBoolean enough) {
        Queue<CompletableFuture<Void>> open = new ArrayDeque<>();
        for (long sent = 0; !enough.get(); sent++) {
            long expected = sent / KEYS + 1;
            open.add(client.submit(new Counters.Add("key-" + sent % KEYS, 1))
                    .thenAccept(sum -> assertThat(sum).isEqualTo(expected)));
            if (open.size() == OUTSTANDING) {
                open.remove().join();
            }
        }
        open.forEach(CompletableFuture::join);
    }

    private void awaitCheckpoints(CompletableFuture<Void> load, int count) {
        Path root = directory.resolve("data").resolve("p0r0");
        Set<SnapshotName> seen = new HashSet<>();
        Clusters.eventually(() -> {
            seen.addAll(Files.isDirectory(root) ? SnapshotName.in(root) : List.of());
            return seen.size() >= count || load.isDone();
        });
    }
}
