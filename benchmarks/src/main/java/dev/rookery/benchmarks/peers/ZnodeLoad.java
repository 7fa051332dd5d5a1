package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** A closed loop of calls through ZooKeeper's own client, on nodes drawn evenly. As in the S-SMR paper, each client has 25 outstanding. */
public final class ZnodeLoad implements AutoCloseable {
    public static final int NODES = 10_000;

    static final int OUTSTANDING = 25;
    static final int TIMEOUT_MILLIS = 40_000;

    private static final int PER_MULTI = 50;
    private static final int ANY_VERSION = -1;

    private final String connectString;
    private final int nodes;
    private final byte[] value;
    private final List<ZooKeeper> clients = new ArrayList<>();
    private final AtomicInteger names = new AtomicInteger();

    /** Creates the nodes. */
    public ZnodeLoad(String connectString, int nodes, int valueBytes)
            throws IOException, KeeperException, InterruptedException {
        this.connectString = connectString;
        this.nodes = nodes;
        this.value = new byte[valueBytes];
        new Random(1).nextBytes(value);
        connect(1);
        for (int first = 0; first < nodes; first += PER_MULTI) {
            clients.get(0)
                    .multi(IntStream.range(first, Math.min(nodes, first + PER_MULTI))
                            .mapToObj(node ->
                                    Op.create(path(node), value, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT))
                            .toList());
        }
    }

    /**
     * Gives the calls per second, from the first request to the last answer.
     *
     * @param reads whether the calls are {@code getData}, and not {@code setData}
     * @param treePercent the share of the calls that are instead a create, or the delete of what that created
     */
    public double run(int clientCount, Duration duration, boolean reads, int treePercent)
            throws IOException, KeeperException, InterruptedException {
        connect(clientCount);
        long startNanos = System.nanoTime();
        List<Chain> chains = new ArrayList<>();
        for (ZooKeeper client : clients.subList(0, clientCount)) {
            for (int i = 0; i < OUTSTANDING; i++) {
                Chain chain = new Chain(client, startNanos + duration.toNanos(), reads, treePercent);
                chains.add(chain);
                chain.next();
            }
        }
        long calls = 0;
        for (Chain chain : chains) {
            calls += chain.done.join();
        }
        return calls * 1e9 / (System.nanoTime() - startNanos);
    }

    /** Closes the clients side by side, since each takes a tenth of a second. */
    @Override
    public void close() {
        clients.stream()
                .map(client ->
                        CompletableFuture.runAsync(() -> close(client), task -> new Thread(task, "close").start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static void close(ZooKeeper client) {
        try {
            client.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void connect(int count) throws IOException, KeeperException, InterruptedException {
        while (clients.size() < count) {
            ZooKeeper client = new ZooKeeper(connectString, TIMEOUT_MILLIS, event -> {});
            clients.add(client);
            client.exists("/", false);
        }
    }

    private static String path(int node) {
        return "/key" + node;
    }

    /** One outstanding call: each answer sends the next. */
    private final class Chain {
        final CompletableFuture<Long> done = new CompletableFuture<>();

        private final ZooKeeper client;
        private final long endNanos;
        private final boolean reads;
        private final int treePercent;
        private long calls;
        private @Nullable String created;

        Chain(ZooKeeper client, long endNanos, boolean reads, int treePercent) {
            this.client = client;
            this.endNanos = endNanos;
            this.reads = reads;
            this.treePercent = treePercent;
        }

        void next() {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            String path = path(random.nextInt(nodes));
            if (random.nextInt(100) < treePercent) {
                changeTree(path);
            } else if (reads) {
                client.getData(
                        path,
                        false,
                        (code, at, context, data, stat) -> answered(code, Arrays.equals(data, value)),
                        null);
            } else {
                client.setData(
                        path,
                        value,
                        ANY_VERSION,
                        (code, at, context, stat) ->
                                answered(code, stat != null && stat.getDataLength() == value.length),
                        null);
            }
        }

        private void changeTree(String parent) {
            String old = created;
            if (old == null) {
                String path = parent + "/child" + names.incrementAndGet();
                created = path;
                client.create(
                        path,
                        value,
                        ZooDefs.Ids.OPEN_ACL_UNSAFE,
                        CreateMode.PERSISTENT,
                        (code, at, context, name) -> answered(code, path.equals(name)),
                        null);
            } else {
                created = null;
                client.delete(old, ANY_VERSION, (code, at, context) -> answered(code, true), null);
            }
        }

        private void answered(int code, boolean right) {
            calls++;
            if (code != Code.OK.intValue() || !right) {
                done.completeExceptionally(new BenchmarkFailedException(
                        "A call got a wrong answer, with the code " + Code.get(code) + "."));
            } else if (System.nanoTime() - endNanos < 0) {
                next();
            } else {
                done.complete(calls);
            }
        }
    }
}
