package dev.rookery.benchmarks.peers;

import dev.rookery.ClusterConfig;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.LogRetention;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.plugins.Engines;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One of Rookery's engines with nothing above it, set up as a replica does by default. A write is an entry that holds its
 * value. It is proposed within the leader, and answered when it is delivered there.
 */
public record BareEngine(String engine) implements StoreSubject {
    @Override
    public String name() {
        return "bare-" + engine;
    }

    @Override
    public List<String> arguments() {
        return List.of(engine);
    }

    @Override
    public StoreCluster start(ReplicaResources site) throws IOException, InterruptedException {
        ClusterConfig config = ClusterConfig.builder()
                .nodes(LoopbackNodes.nodes(1, ReplicaResources.REPLICAS))
                .build();
        List<Host> hosts = new CopyOnWriteArrayList<>();
        config.nodes().forEach(node -> hosts.add(new Host(node.replica(), hosts, config.snapshotAfterBytes())));
        for (Host host : hosts) {
            host.engine.complete(start(config, host));
        }
        while (true) {
            int leader = hosts.get(0).leader;
            if (leader != EngineListener.NO_LEADER && hosts.stream().allMatch(host -> host.leader == leader)) {
                return () -> List.of(hosts.get(leader));
            }
            Thread.sleep(10);
        }
    }

    private Engine start(ClusterConfig config, Host host) throws IOException {
        int maxEntryBytes = new SizeLimits(config.maxCommandBytes()).maxEntryBytes();

        List<Member> members = config.nodes().stream()
                .map(node -> AddressBook.member(node, node.replica() + 1L))
                .toList();
        EngineSettings settings = new EngineSettings(
                name(),
                members.get(host.replica),
                members,
                maxEntryBytes,
                config.leaderTimeout(),
                Engines.isDurable(engine) ? Files.createTempDirectory(name()).resolve("log") : null,
                LogPosition.START,
                config.snapshotAfterBytes(),
                null);
        return Engines.named(engine).start(settings, host);
    }

    /** A replica that keeps only the last entry, and so needs no snapshot to shorten its log. An entry starts with its number. */
    private static final class Host implements EngineListener, StoreClient {
        final int replica;
        final CompletableFuture<Engine> engine = new CompletableFuture<>();
        volatile int leader = NO_LEADER;

        private final List<Host> group;
        private final long compactAfterBytes;

        /** The writes in flight, bounded by the load's window. */
        private final Map<Long, CompletableFuture<@Nullable Void>> open = new ConcurrentHashMap<>();

        private volatile LogPosition reached = LogPosition.START;
        private volatile byte[] last = new byte[Long.BYTES];
        private long bytesSinceCompaction;
        private long proposed;

        Host(int replica, List<Host> group, long compactAfterBytes) {
            this.replica = replica;
            this.group = group;
            this.compactAfterBytes = compactAfterBytes;
        }

        @Override
        public CompletableFuture<?> put(String key, byte[] value) {
            CompletableFuture<@Nullable Void> delivered = new CompletableFuture<>();
            open.put(++proposed, delivered);
            engine.join()
                    .propose(ByteBuffer.allocate(Long.BYTES + value.length)
                            .putLong(proposed)
                            .put(value)
                            .array());
            return delivered;
        }

        @Override
        public CompletableFuture<byte[]> get(String key) {
            byte[] entry = last;
            return CompletableFuture.completedFuture(Arrays.copyOfRange(entry, Long.BYTES, entry.length));
        }

        @Override
        public void deliver(long position, long term, List<byte[]> entries) {
            reached = new LogPosition(position, term);
            for (byte[] entry : entries) {
                last = entry;
                bytesSinceCompaction += entry.length;
                CompletableFuture<@Nullable Void> write =
                        open.remove(ByteBuffer.wrap(entry).getLong());
                if (write != null) {
                    write.complete(null);
                }
            }
            if (bytesSinceCompaction >= compactAfterBytes && engine.join() instanceof DurableEngine durable) {
                bytesSinceCompaction = 0;
                LogPosition snapshot = reached;
                // As in a replica, not on the engine's thread.
                ForkJoinPool.commonPool().execute(() -> durable.compact(snapshot, LogRetention.NONE));
            }
        }

        @Override
        public boolean tryDeliver(long position, long term, List<byte[]> entries) {
            deliver(position, term, entries);
            return true;
        }

        @Override
        public void leaderChanged(int leader) {
            this.leader = leader;
        }

        @Override
        public CompletableFuture<LogPosition> restore(int peer, long minPosition) {
            LogPosition snapshot = group.get(peer).reached;
            return snapshot.position() >= minPosition
                    ? CompletableFuture.completedFuture(snapshot)
                    : CompletableFuture.failedFuture(new IOException("That replica is behind too."));
        }

        @Override
        public void membersChanged(GroupConfiguration configuration) {}

        @Override
        public void failed(Throwable cause) {
            LoggerFactory.getLogger(BareEngine.class).error("The engine of replica {} failed", replica, cause);
            Runtime.getRuntime().halt(1);
        }
    }
}
