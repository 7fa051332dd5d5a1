package dev.rookery.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.engine.DamagedException;
import dev.rookery.internal.engine.Directories;
import dev.rookery.internal.engine.Member;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.wire.Text;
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
final class DataDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
    static final String IDENTITY = "identity";
    static final String DIVERGED = "diverged";
    static final String LOCK = "lock";
    static final String LOG_DIRECTORY = "log";
    static final String SNAPSHOT = "snapshot-";
    private static final Pattern SNAPSHOT_NAME = Pattern.compile(SNAPSHOT + "([0-9]{1,18})");

    private final Path root;
    private final FileChannel lock;
    private volatile Identity identity;
    private long snapshotPosition;

    /** Takes the directory, which it makes if need be, and clears away what a crash has left. */
    static DataDirectory open(ClusterConfig config, Node self) {
        Fencing.checkName(config);
        Path root = rootOf(config, self)
                .orElseThrow(() -> new IllegalArgumentException(self.name() + " has no place for its data; set"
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

    /** For an engine that keeps nothing: it must not pass over the data of one that did. */
    static void requireNone(ClusterConfig config, Node self) {
        rootOf(config, self)
                .filter(root -> Files.exists(root.resolve(IDENTITY)))
                .ifPresent(root -> {
                    try {
                        Identity.read(root.resolve(IDENTITY)).check(root, config, self);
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
        // A killed process can leave names that were never synced, and what follows deletes older files on their
        // account.
        Directories.sync(root);
        Path file = root.resolve(IDENTITY);
        Identity found = Files.exists(file) ? Identity.read(file) : null;
        if (found == null && (Files.exists(log()) || !snapshots().isEmpty())) {
            throw new DamagedException(file, "it is missing");
        }
        if (found != null) {
            found.check(root, config, self);
        }
        if (Files.exists(root.resolve(DIVERGED))) {
            throw new DamagedException(
                    root, Text.line(Files.readString(root.resolve(DIVERGED)).strip()));
        }
        if (found == null || (found.founders().isEmpty() && Files.exists(log()))) {
            // A first start that broke off may have voted, so this one is another member.
            found = Identity.draw(config, self);
            found.write(file);
            Directories.sync(requireNonNull(root.toRealPath().getParent()));
            Disk.deleteTree(log());
        } else if (!found.founders().isEmpty() && !Files.exists(log())) {
            throw new DamagedException(log(), "it is missing");
        }
        identity = found;
        snapshotPosition = found.founders().isEmpty()
                ? 0
                : snapshots().stream().max(Long::compare).orElse(0L);
        try (DirectoryStream<Path> partials = Files.newDirectoryStream(root, "*" + FileSpool.PARTIAL)) {
            for (Path partial : partials) {
                Files.delete(partial);
            }
        }
        deleteOtherSnapshots();
    }

    Identity identity() {
        return identity;
    }

    Path log() {
        return root.resolve(LOG_DIRECTORY);
    }

    /** The engine has made its log. */
    void started(List<Member> founders) throws IOException {
        Identity started = new Identity(identity.format(), identity.settings(), identity.incarnation(), founders);
        started.write(root.resolve(IDENTITY));
        identity = started;
    }

    /** Names the identity or the snapshot, if it is gone. */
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

    FileSpool newSpool() {
        return FileSpool.in(root);
    }

    /** See {@link Durability#openSnapshot}. */
    synchronized Durability.@Nullable Stored openSnapshot() {
        Path file = snapshot(snapshotPosition);
        try {
            return snapshotPosition == 0
                    ? null
                    : new Durability.Stored(
                            snapshotPosition,
                            FileSpool.read(file),
                            e -> refusal(new DamagedException(file, String.valueOf(e.getMessage()))));
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    /** Makes it the snapshot, unless there is a later one. */
    void keep(FileSpool spool, long position) {
        spool.commit(snapshot(position));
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

    /** So that a restart does not serve the same state again. */
    void markDiverged(String why) throws IOException {
        Disk.write(root.resolve(DIVERGED), (why + "\n").getBytes(UTF_8));
    }

    /** With the cure. */
    UncheckedIOException refusal(IOException cause) {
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
                cause instanceof DamagedException
                        ? cause.getMessage() + "; while the other replicas of its partition serve, move " + root
                                + " away and start the node again, and they will rebuild it. If it has none, restore a backup."
                        : root + " cannot be used: " + Disk.reason(cause) + ".",
                cause);
    }

    /** The files in it hold users' data, and Ratis makes its own with the process's default permissions. */
    private static void restrictToOwner(Path root) {
        try {
            Directories.restrictToOwner(root);
        } catch (IOException e) {
            // A volume can belong to another user, or ignore permissions.
            LOG.warn(
                    "{} is open to other users, and this one cannot change that ({}); run chmod 700 on it as its owner.",
                    root,
                    Disk.reason(e));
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
            // As if another had it.
        }
        ByteBuffer holder = ByteBuffer.allocate(20);
        lock.read(holder, 0);
        throw new IllegalArgumentException(root + " is in use by process "
                + Text.line(UTF_8.decode(holder.flip()).toString()) + ", and this is process " + self
                + "; stop that server, or give each a directory of its own.");
    }

    private Path snapshot(long position) {
        return root.resolve(SNAPSHOT + position);
    }

    private List<Long> snapshots() throws IOException {
        return snapshotsIn(root);
    }

    /** Their positions. */
    static List<Long> snapshotsIn(Path root) throws IOException {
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
