package dev.rookery.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica's files: its identity, its latest snapshot, and its engine's log. Thread-safe. */
public final class DataDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
    public static final String IDENTITY = "identity";
    public static final String DIVERGED = "diverged";
    public static final String LOCK = "lock";
    public static final String LOG_DIRECTORY = "log";
    public static final String SNAPSHOT = "snapshot-";
    private static final Pattern SNAPSHOT_NAME = Pattern.compile(SNAPSHOT + "([0-9]{1,18})");

    private final Path root;
    private final FileChannel lock;
    private volatile DataDirectoryMetadata metadata;
    private long snapshotPosition;

    /** Locks the directory, creates it if need be, and deletes the files that a crash has left. */
    public static DataDirectory open(ClusterConfig config, Node self) {
        Fencing.checkName(config);
        Path root = rootOf(config, self)
                .orElseThrow(() -> new IllegalArgumentException(self.name() + " has no data directory; set"
                        + " ClusterConfig.Builder.dataDirectory, or engine(\"bft-smart\") to keep it in memory only."));
        FileChannel lock = null;
        try {
            try {
                Directories.create(root);
                lock = FileChannel.open(
                        root.resolve(LOCK),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE);
                return new DataDirectory(root, lock, config, self);
            } catch (IOException | RuntimeException e) {
                if (lock != null) {
                    lock.close();
                }
                throw e;
            }
        } catch (IOException e) {
            throw refusal(root, e);
        }
    }

    /** For an in-memory engine, which must not start on a durable engine's data and ignore it. */
    public static void requireNone(ClusterConfig config, Node self) {
        rootOf(config, self)
                .filter(root -> Files.exists(root.resolve(IDENTITY)))
                .ifPresent(root -> {
                    try {
                        DataDirectoryMetadata.read(root.resolve(IDENTITY)).check(root, config, self);
                    } catch (IOException e) {
                        throw refusal(root, e);
                    }
                });
    }

    private DataDirectory(Path root, FileChannel lock, ClusterConfig config, Node self) throws IOException {
        this.root = root;
        this.lock = lock;
        takeLock(root, lock);
        restrictToOwner(root);
        // A killed process can leave directory entries that were never fsynced, and the code below deletes older files
        // because those entries exist.
        Directories.sync(root);
        Path file = root.resolve(IDENTITY);
        DataDirectoryMetadata found = Files.exists(file) ? DataDirectoryMetadata.read(file) : null;
        if (found == null && (Files.exists(log()) || !snapshots().isEmpty())) {
            throw new CorruptStorageException(file, "it is missing");
        }
        if (found != null) {
            found.check(root, config, self);
        }
        if (Files.exists(root.resolve(DIVERGED))) {
            throw new CorruptStorageException(
                    root,
                    MessageText.line(Files.readString(root.resolve(DIVERGED)).strip()));
        }
        if (found == null || (found.initialMembers().isEmpty() && Files.exists(log()))) {
            // An interrupted first start may have voted, so this start is a new member with a new incarnation.
            found = DataDirectoryMetadata.create(config, self);
            found.write(file);
            Directories.sync(requireNonNull(root.toRealPath().getParent()));
            DurableFiles.deleteTree(log());
        } else if (!found.initialMembers().isEmpty() && !Files.exists(log())) {
            throw new CorruptStorageException(log(), "it is missing");
        }
        metadata = found;
        snapshotPosition = found.initialMembers().isEmpty()
                ? 0
                : snapshots().stream().max(Long::compare).orElse(0L);
        try (DirectoryStream<Path> partials = Files.newDirectoryStream(root, "*" + SnapshotFile.PARTIAL)) {
            for (Path partial : partials) {
                Files.delete(partial);
            }
        }
        deleteOtherSnapshots();
    }

    public DataDirectoryMetadata metadata() {
        return metadata;
    }

    public Path log() {
        return root.resolve(LOG_DIRECTORY);
    }

    /** Records the initial members, once the engine has created its log. */
    public void started(List<Member> initialMembers) throws IOException {
        DataDirectoryMetadata started = new DataDirectoryMetadata(
                metadata.format(), metadata.settings(), metadata.incarnation(), initialMembers);
        started.write(root.resolve(IDENTITY));
        metadata = started;
    }

    /** The path of the identity file or the snapshot, if one is missing. */
    Optional<String> findMissingFile() {
        long position;
        synchronized (this) {
            position = snapshotPosition;
        }
        return Stream.concat(
                        Stream.of(root.resolve(IDENTITY)),
                        position == 0 ? Stream.empty() : Stream.of(snapshot(position)))
                .filter(Files::notExists)
                .map(Path::toString)
                .findFirst();
    }

    public SnapshotFile newSnapshotFile() {
        return SnapshotFile.in(root);
    }

    /** See {@link DurableStorage#openSnapshot}. */
    public synchronized DurableStorage.@Nullable Stored openSnapshot() {
        Path file = snapshot(snapshotPosition);
        try {
            return snapshotPosition == 0
                    ? null
                    : new DurableStorage.Stored(
                            snapshotPosition,
                            SnapshotFile.read(file),
                            e -> refusal(new CorruptStorageException(file, String.valueOf(e.getMessage()))));
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    /** Commits the file as the current snapshot, unless there is a later one, and deletes older snapshots. */
    public void keep(SnapshotFile blocks, long position) {
        blocks.commit(snapshot(position));
        synchronized (this) {
            snapshotPosition = Math.max(snapshotPosition, position);
        }
        try {
            for (long older : snapshots()) {
                if (older < position) {
                    Files.deleteIfExists(snapshot(older));
                }
            }
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    /** Leaves a marker file, so that a restart does not serve the same state again. */
    public void markDiverged(String why) throws IOException {
        DurableFiles.write(root.resolve(DIVERGED), (why + "\n").getBytes(UTF_8));
    }

    /** Wraps the failure in a message for the operator, which says how to repair a damaged directory. */
    public UncheckedIOException refusal(IOException cause) {
        return refusal(root, cause);
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    private static Optional<Path> rootOf(ClusterConfig config, Node self) {
        return config.dataDirectory().map(data -> data.resolve(self.name()));
    }

    private static UncheckedIOException refusal(Path root, IOException cause) {
        return new UncheckedIOException(
                cause instanceof CorruptStorageException
                        ? cause.getMessage() + "; while the other replicas of its partition serve, move " + root
                                + " away and start the node again, and they will rebuild it. If it has none, restore a backup."
                        : root + " cannot be used: " + DurableFiles.reason(cause) + ".",
                cause);
    }

    /** The directory's files hold users' data, and Ratis makes its own with the process's default permissions. */
    private static void restrictToOwner(Path root) {
        try {
            Directories.restrictToOwner(root);
        } catch (IOException e) {
            // A volume can belong to another user, or ignore permissions.
            LOG.warn(
                    "{} is open to other users, and this one cannot change that ({}); run chmod 700 on it as its owner.",
                    root,
                    DurableFiles.reason(e));
        }
    }

    private static void takeLock(Path root, FileChannel lock) throws IOException {
        long self = ProcessHandle.current().pid();
        try {
            if (lock.tryLock() != null) {
                lock.truncate(0).write(UTF_8.encode(Long.toString(self)));
                return;
            }
        } catch (OverlappingFileLockException withinThisProcess) {
            // Treated like a lock that another process holds.
        }
        ByteBuffer holder = ByteBuffer.allocate(20);
        lock.read(holder, 0);
        throw new IllegalArgumentException(root + " is in use by process "
                + MessageText.line(UTF_8.decode(holder.flip()).toString()) + ", and this is process " + self
                + "; stop that server, or give each a directory of its own.");
    }

    private Path snapshot(long position) {
        return root.resolve(SNAPSHOT + position);
    }

    private List<Long> snapshots() throws IOException {
        return snapshotsIn(root);
    }

    /** The positions of the snapshots in that directory. */
    public static List<Long> snapshotsIn(Path root) throws IOException {
        try (Stream<Path> files = Files.list(root)) {
            return files.map(file -> SNAPSHOT_NAME.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> Long.valueOf(name.group(1)))
                    .toList();
        }
    }

    private void deleteOtherSnapshots() throws IOException {
        for (long position : snapshots()) {
            if (position != snapshotPosition) {
                Files.delete(snapshot(position));
            }
        }
    }
}
