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
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Saves one consistent cut of a running cluster. It asks one replica of each partition for its objects at a mark, and then
 * sends that mark to all partitions as one command.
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
            EventLoop loop, ClusterConfig config, AdminClient adminClient, Path file, Duration patience) {
        BackupFile.requireAbsent(file);
        ClientRuntime client = new ClientRuntime(config, PartitioningOracle.byHash(), patience, 1, false, false);
        try {
            return adminClient.retry(patience, new BackupWriter(loop, config, adminClient, client, file)::attempt);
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
            layout.stream().forEach(partition -> sources.add(new Source(sourceOf(partition), token)));
            sources.forEach(source -> source.next(AdminFrame.Done.class));
            Outcome marked = client.send(BackupCommandType.MARK.envelope(token)).get();
            if (marked.kind() != Outcome.Kind.DONE) {
                throw new IllegalArgumentException(marked.reason());
            }
            sources.forEach(source -> source.copyTo(blocks));
            // The sources have passed the mark, so they know of any partition that it had besides.
            AdminClient.require(
                    adminClient.layoutAt(sources.get(0).node).equals(Optional.of(layout)),
                    "partitions have come or gone meanwhile");
            blocks.commit(file);
            return objects;
        } catch (RookeryException | MalformedException e) {
            LOG.debug("The backup starts again", e);
            throw new IllegalStateException("the cut could not be made (" + e.getMessage() + ")", e);
        } finally {
            sources.forEach(Source::close);
        }
    }

    /** A follower if there is one, to spare the leader; after a failure, another. */
    private Node sourceOf(int partition) {
        AdminClient.Group group = adminClient.group(partition);
        List<Node> ready = group.standings().entrySet().stream()
                .filter(node -> node.getValue().ready())
                .sorted(Comparator.comparing(node -> node.getValue().leader()))
                .map(Map.Entry::getKey)
                .toList();
        return ready.get((attempts - 1) % ready.size());
    }

    /** One replica's end of it. It sends only what it is asked for, which bounds the frames that wait. */
    private final class Source implements Link.Listener {
        private final Node node;
        private final CompletableFuture<Connection> connection;
        private final Queue<Frame> frames = new ArrayDeque<>();
        private CompletableFuture<Boolean> arrival = new CompletableFuture<>();

        Source(Node node, long token) {
            this.node = node;
            this.connection = CompletableFuture.supplyAsync(
                    () -> {
                        Connection made = Connection.call(loop, config, node, new AdminFrame.AskBackup(token), this);
                        made.allowFrames(SizeLimits.MAX_BLOCK_BYTES);
                        return made;
                    },
                    loop);
        }

        @Override
        public synchronized void received(Frame frame) {
            frames.add(frame);
            arrival.complete(true);
        }

        @Override
        public void broken(String cause) {
            received(new Frame.Refused(cause));
        }

        void copyTo(SnapshotBlocks blocks) {
            SnapshotReader reader = SnapshotReader.ofObjects((key, name, encoded) -> objects++);
            while (!reader.isComplete()) {
                ByteSlice block = next(AdminFrame.Chunk.class).bytes();
                reader.read(block);
                if (!reader.isComplete()) {
                    loop.execute(() -> connection.join().send(new AdminFrame.NextChunk()));
                }
                blocks.append(block);
                blocks.trickle();
            }
        }

        <F extends Frame> F next(Class<F> type) {
            adminClient.await(arrival());
            Frame frame = take();
            if (frame instanceof Frame.Refused refused) {
                throw new IllegalStateException(
                        node.name() + " gave no backup (" + MessageText.line(refused.reason()) + ")");
            }
            if (!type.isInstance(frame)) {
                throw MalformedException.unexpected(frame);
            }
            return type.cast(frame);
        }

        void close() {
            loop.execute(() -> connection.join().close());
        }

        private synchronized CompletableFuture<Boolean> arrival() {
            if (frames.isEmpty()) {
                arrival = new CompletableFuture<>();
            }
            return arrival;
        }

        private synchronized Frame take() {
            return frames.remove();
        }
    }
}
