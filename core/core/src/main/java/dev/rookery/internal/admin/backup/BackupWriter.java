package dev.rookery.internal.admin.backup;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.RookeryException;
import dev.rookery.internal.admin.AdminClient;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.transfer.SnapshotFetcher;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.transport.EventLoop;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Saves a consistent snapshot of a running cluster. It asks one replica of each partition for its objects as of a
 * marker command, and then sends that marker to all partitions as one multi-partition command.
 */
public final class BackupWriter {
    private static final Logger LOG = LoggerFactory.getLogger(BackupWriter.class);

    private final EventLoop loop;
    private final ClusterConfig config;
    private final AdminClient adminClient;
    private final ClientRuntime client;
    private final Path file;
    private int attempts;
    private long objects;

    private BackupWriter(
            EventLoop loop, ClusterConfig config, AdminClient adminClient, ClientRuntime client, Path file) {
        this.loop = loop;
        this.config = config;
        this.adminClient = adminClient;
        this.client = client;
        this.file = file;
    }

    /** As {@link dev.rookery.Admin#backup}. */
    public static long write(
            EventLoop loop, ClusterConfig config, AdminClient adminClient, Path file, Duration timeout) {
        BackupFile.requireAbsent(file);
        ClientRuntime client = new ClientRuntime(config, PartitioningOracle.byHash(), timeout, 1, false, false);
        try {
            return adminClient.retry(timeout, new BackupWriter(loop, config, adminClient, client, file)::attempt);
        } finally {
            client.close();
        }
    }

    private long attempt() {
        attempts++;
        objects = 0;
        long token = new SecureRandom().nextLong() | 1;
        List<Source> sources = new ArrayList<>();
        PartitionSet layout = adminClient.layout();
        layout.stream()
                .filter(partition -> config.nodes(partition).isEmpty())
                .findFirst()
                .ifPresent(partition -> {
                    throw new IllegalArgumentException("The cluster has a partition " + partition
                            + ", which these settings lack; list its nodes.");
                });
        try (SnapshotFile blocks =
                SnapshotFile.in(requireNonNull(file.toAbsolutePath().getParent()))) {
            blocks.append(BackupFile.toBlock(new BackupFile.Header(token, layout.size(), "")));
            layout.stream().forEach(partition -> sources.add(new Source(sourceOf(partition), token, blocks)));
            // Each source first confirms that it waits for the marker.
            sources.forEach(Source::runNext);
            Outcome marked = client.send(BackupCommandType.MARK.envelope(token)).get();
            if (marked.kind() != Outcome.Kind.DONE) {
                throw new IllegalArgumentException(marked.reason());
            }
            sources.forEach(Source::copy);
            // The sources have executed the marker, so they know of any other partition that it was sent to.
            AdminClient.require(
                    adminClient.layoutAt(sources.get(0).node).equals(Optional.of(layout)),
                    "a partition was added or removed during the backup");
            blocks.commit(file);
            return objects;
        } catch (RookeryException e) {
            LOG.debug("The backup starts again", e);
            throw new IllegalStateException("the snapshot could not be taken (" + e.getMessage() + ")", e);
        } finally {
            sources.forEach(Source::close);
        }
    }

    /** Prefers a follower, to spare the leader. Each retry picks the next ready replica. */
    private Node sourceOf(int partition) {
        AdminClient.Group group = adminClient.group(partition);
        List<Node> ready = group.statuses().entrySet().stream()
                .filter(node -> node.getValue().ready())
                .sorted(Comparator.comparing(node -> node.getValue().leader()))
                .map(Map.Entry::getKey)
                .toList();
        return ready.get((attempts - 1) % ready.size());
    }

    /** Fetches one partition's blocks. The caller's thread writes them, so that partitions reach the file in order. */
    private final class Source implements SnapshotFetcher.Receiver {
        private final Node node;
        private final SnapshotBlocks blocks;
        private final SnapshotReader reader = SnapshotReader.ofObjects((key, name, encoded) -> objects++);
        /** Set before the loop makes the fetcher, whose first frame may come before the constructor has ended. */
        private final CompletableFuture<SnapshotFetcher> fetcher = new CompletableFuture<>();

        /** The loop's next task for the caller's thread. The fetcher has at most one outstanding. */
        private volatile CompletableFuture<Runnable> next = new CompletableFuture<>();

        private volatile @Nullable Exception failure;
        private boolean complete;

        Source(Node node, long token, SnapshotBlocks blocks) {
            Frame request = new AdminFrame.AskBackup(token);
            this.node = node;
            this.blocks = blocks;
            loop.execute(() -> fetcher.complete(
                    new SnapshotFetcher(loop, task -> next.complete(task), config, node, request, this)));
        }

        void runNext() {
            Runnable task = adminClient.await(next);
            next = new CompletableFuture<>();
            Exception cause = failure;
            if (cause != null) {
                // A failure of the local disk is not retried.
                throw cause instanceof UncheckedIOException disk
                        ? disk
                        : new IllegalStateException(node.name() + " gave no backup (" + cause.getMessage() + ")");
            }
            task.run();
        }

        void copy() {
            while (!complete) {
                runNext();
            }
        }

        void close() {
            loop.execute(() -> fetcher.join().close());
        }

        @Override
        public void announced(Frame frame) {
            if (!(frame instanceof AdminFrame.Done) || !next.complete(() -> {})) {
                throw MalformedException.unexpected(frame);
            }
            fetcher.join().expectBlocks(SizeLimits.MAX_BLOCK_BYTES);
        }

        @Override
        public boolean store(ByteSlice block) {
            reader.read(block);
            blocks.append(block);
            blocks.syncIfLarge();
            complete = reader.isComplete();
            return complete;
        }

        @Override
        public void ended(@Nullable Exception cause) {
            failure = cause;
            next.complete(() -> {});
        }
    }
}
