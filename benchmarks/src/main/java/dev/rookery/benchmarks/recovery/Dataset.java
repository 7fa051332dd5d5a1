package dev.rookery.benchmarks.recovery;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.RookeryException;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.internal.storage.SnapshotName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition of server processes, and the keys that it is to hold. */
record Dataset(ServerCluster cluster, int keys) {
    static final int KEY_BYTES = 16;
    static final int VALUE_BYTES = 100;

    private static final int KEYS_PER_COMMAND = 100;
    /** Each value is a piece of this text, so that the disk store's compression does not flatter it. */
    private static final String TEXT = new SplittableRandom(1)
            .ints(1 << 20, '!', '~' + 1)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();

    static Dataset start(
            ChildProcessGroup children, int replicas, int keys, List<String> settings, List<String> jvmOptions)
            throws IOException, InterruptedException {
        return new Dataset(ServerCluster.startOnDisk(children, replicas, settings, jvmOptions), keys);
    }

    Client connect() {
        return Client.builder(cluster.config()).timeout(ChildJvm.TIMEOUT).connect();
    }

    KeyValueStore.Put put(int number) {
        String digits = Integer.toString(number);
        int start = (int) ((long) number * VALUE_BYTES % (TEXT.length() - VALUE_BYTES));
        return new KeyValueStore.Put(
                "0".repeat(KEY_BYTES - digits.length()) + digits, TEXT.substring(start, start + VALUE_BYTES));
    }

    void fill() {
        try (Client client = connect()) {
            client.load(IntStream.range(0, keys).mapToObj(this::put), done -> {});
        }
    }

    void fillInBulk() {
        try (Client client = connect()) {
            client.load(
                    IntStream.iterate(0, first -> first < keys, first -> first + KEYS_PER_COMMAND)
                            .mapToObj(first -> {
                                SortedMap<String, String> entries = new TreeMap<>();
                                IntStream.range(first, Math.min(keys, first + KEYS_PER_COMMAND))
                                        .mapToObj(this::put)
                                        .forEach(put -> entries.put(put.key(), put.value()));
                                return new KeyValueStore.MultiPut(entries);
                            }),
                    done -> {});
        }
    }

    /** Once it is filled, every write must find its own value before it. */
    static void requireKept(Command<?> put, @Nullable Object before) {
        if (!((KeyValueStore.Put) put).value().equals(before)) {
            throw new BenchmarkFailedException("The store lost a write.");
        }
    }

    /** Starts every node, all of which must have been killed, and gives the seconds until a write is answered. */
    double restartSeconds() throws IOException {
        long startNanos = System.nanoTime();
        for (Node node : cluster.config().nodes()) {
            cluster.launch(node.name());
        }
        try (Client client = connect()) {
            KeyValueStore.Put last = put(keys - 1);
            requireKept(last, client.call(last));
        } catch (RookeryException e) {
            cluster.requireAlive();
            throw new BenchmarkFailedException("The restarted cluster did not serve: " + e.getMessage(), e);
        }
        return (System.nanoTime() - startNanos) / 1e9;
    }

    Path directory(String node) {
        return cluster.config().dataDirectory().orElseThrow().resolve(node);
    }

    /** The size of the latest snapshot or checkpoint of a node that has stopped. */
    long savedBytes(String node) throws IOException {
        Path latest =
                directory(node).resolve(SnapshotName.in(directory(node)).get(0).fileName());
        try (Stream<Path> files = Files.walk(latest)) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    /** Whether that node is writing a snapshot or a checkpoint, which has a temporary name until it is complete. */
    boolean isSnapshotting(String node) {
        String[] names = directory(node).toFile().list();
        return names != null && Arrays.stream(names).anyMatch(name -> name.endsWith(".partial"));
    }

    void awaitSnapshotting(String node, boolean wanted) throws InterruptedException {
        cluster.await(
                node + (wanted ? " to begin a snapshot" : " to end its snapshot"),
                () -> isSnapshotting(node) == wanted);
    }
}
