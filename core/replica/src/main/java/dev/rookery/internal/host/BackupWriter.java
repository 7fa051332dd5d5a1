package dev.rookery.internal.host;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.RookeryException;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.BackupStep;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Layout;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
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

    private final Loop loop;
    private final ClusterConfig config;
    private final Operator operator;
    private final ClientHost client;
    private final Path file;
    private int attempts;
    private long objects;

    private BackupWriter(Loop loop, ClusterConfig config, Operator operator, ClientHost client, Path file) {
        this.loop = loop;
        this.config = config;
        this.operator = operator;
        this.client = client;
        this.file = file;
    }

    /** As {@link dev.rookery.Admin#backup}. */
    public static long write(Loop loop, ClusterConfig config, Operator operator, Path file, Duration patience) {
        BackupFile.requireAbsent(file);
        ClientHost client = new ClientHost(config, PartitioningOracle.byHash(), patience, 1, false, false);
        try {
            return operator.retry(patience, new BackupWriter(loop, config, operator, client, file)::attempt);
        } finally {
            client.close();
        }
    }

    private long attempt() {
        attempts++;
        objects = 0;
        long token = new SecureRandom().nextLong() | 1;
        List<Source> sources = new ArrayList<>();
        Layout layout = operator.layout();
        layout.stream()
                .filter(partition -> config.nodes(partition).isEmpty())
                .findFirst()
                .ifPresent(partition -> {
                    throw new IllegalArgumentException("The cluster has a partition " + partition
                            + ", which these settings lack; list its nodes.");
                });
        try (FileSpool spool = FileSpool.in(requireNonNull(file.toAbsolutePath().getParent()))) {
            spool.append(BackupFile.toBlock(new BackupFile.Header(token, layout.size(), "")));
            layout.stream().forEach(partition -> sources.add(new Source(sourceOf(partition), token)));
            sources.forEach(source -> source.next(Upkeep.Done.class));
            Outcome marked = client.send(BackupStep.MARK.envelope(token)).get();
            if (marked.kind() != Outcome.Kind.DONE) {
                throw new IllegalArgumentException(marked.reason());
            }
            sources.forEach(source -> source.copyTo(spool));
            // The sources have passed the mark, so they know of any partition that it had besides.
            Operator.require(
                    operator.layoutAt(sources.get(0).node).equals(Optional.of(layout)),
                    "partitions have come or gone meanwhile");
            spool.commit(file);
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
        Operator.Group group = operator.group(partition);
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
                        Connection made = Connection.call(loop, config, node, new Upkeep.AskBackup(token), this);
                        made.allowFrames(Limits.MAX_BLOCK_BYTES);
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

        void copyTo(Spool spool) {
            SnapshotReader reader = SnapshotReader.ofObjects((key, name, encoded) -> objects++);
            while (!reader.isComplete()) {
                Bytes block = next(Upkeep.Chunk.class).bytes();
                reader.read(block);
                if (!reader.isComplete()) {
                    loop.execute(() -> connection.join().send(new Upkeep.NextChunk()));
                }
                spool.append(block);
                spool.trickle();
            }
        }

        <F extends Frame> F next(Class<F> type) {
            operator.await(arrival());
            Frame frame = take();
            if (frame instanceof Frame.Refused refused) {
                throw new IllegalStateException(node.name() + " gave no backup (" + Text.line(refused.reason()) + ")");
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
