package dev.rookery.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica's files: its identity, its latest snapshot or checkpoint, and its engine's log. Thread-safe. */
public final class DataDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
    public static final String IDENTITY = "identity";
    /** The marker that the first release left in the directory of a replica that differed from its peers. */
    public static final String DIVERGED = "diverged";

    public static final String LOCK = "lock";
    public static final String LOG_DIRECTORY = "log";
    /** The directory of the disk stores that are open. */
    static final String STORE = "store";

    private final Path root;
    private final FileChannel lock;
    private volatile DataDirectoryMetadata metadata;
    private final SnapshotCatalog saved;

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
        ScratchDirectory.requireNoLink(root.resolve(STORE));
        // A killed process can leave directory entries that were never fsynced, and the code below deletes older files
        // because those entries exist.
        Directories.sync(root);
        Path file = root.resolve(IDENTITY);
        DataDirectoryMetadata found = Files.exists(file) ? DataDirectoryMetadata.read(file) : null;
        if (found == null && (Files.exists(log()) || !SnapshotName.in(root).isEmpty())) {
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
        saved = new SnapshotCatalog(root, !found.initialMembers().isEmpty());
        DurableFiles.deleteTree(root.resolve(STORE));
    }

    public Path root() {
        return root;
    }

    public SnapshotCatalog saved() {
        return saved;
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

    /** The path of the identity file or of a file of the latest snapshot or checkpoint, if one is missing. */
    Optional<String> findMissingFile() {
        return Optional.of(root.resolve(IDENTITY))
                .filter(Files::notExists)
                .or(saved::findMissingFile)
                .map(Path::toString);
    }

    public SnapshotFile newSnapshotFile() {
        return SnapshotFile.in(root);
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

    public static Optional<Path> rootOf(ClusterConfig config, Node self) {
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
}
