package dev.rookery.internal.storage;

import dev.rookery.internal.consensus.Directories;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The snapshots and checkpoints of a data directory, of which only the latest is kept. Thread-safe. */
public final class SnapshotCatalog {
    /** Opens a snapshot or a checkpoint. What it has opened must stay readable when the files are deleted. */
    public interface Opener<T> {
        @Nullable
        T open(Latest latest) throws IOException;
    }

    /** The latest snapshot, for which {@code checkpoint} is null, or the latest checkpoint. */
    public record Latest(
            SnapshotName name, Path path, @Nullable Checkpoint checkpoint) {}

    private interface Rename {
        @Nullable
        Checkpoint to(Path path) throws IOException;
    }

    private final Path root;
    /** Held for reading while the latest files are being opened, and for writing while they are replaced. */
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    private volatile @Nullable Latest latest;

    /**
     * Deletes what a crash has left.
     *
     * @param hasLog if false, the directory is that of a new member, and all is deleted
     */
    SnapshotCatalog(Path root, boolean hasLog) throws IOException {
        this.root = root;
        List<SnapshotName> found = SnapshotName.in(root);
        if (hasLog && !found.isEmpty()) {
            SnapshotName name = found.get(0);
            Path path = root.resolve(name.fileName());
            latest = new Latest(name, path, name.isCheckpoint() ? Checkpoint.read(path, name.position()) : null);
        }
        try (DirectoryStream<Path> partials = Files.newDirectoryStream(root, "*" + SnapshotFile.PARTIAL)) {
            for (Path partial : partials) {
                DurableFiles.deleteTree(partial);
            }
        }
        deleteAllButLatest();
    }

    public boolean hasCheckpoint() {
        Latest now = latest;
        return now != null && now.checkpoint() != null;
    }

    /** Null if there is neither a snapshot nor a checkpoint. */
    public <T> @Nullable T openLatest(Opener<T> opener) throws IOException {
        Lock reading = lock.readLock();
        reading.lock();
        try {
            Latest now = latest;
            return now == null ? null : opener.open(now);
        } finally {
            reading.unlock();
        }
    }

    /** Commits the file, and then deletes all but the latest snapshot or checkpoint. */
    public void keep(SnapshotFile snapshot, long position) throws IOException {
        keep(false, position, path -> {
            snapshot.commit(path);
            return null;
        });
    }

    /** Renames a checkpoint whose files are fsynced, and then deletes all but the latest snapshot or checkpoint. */
    public void keep(Checkpoint written) throws IOException {
        keep(true, written.at().position(), path -> {
            Directories.sync(written.directory().resolve(Checkpoint.STORE));
            DurableFiles.rename(written.directory(), path);
            return new Checkpoint(path, written.at(), written.summary(), written.files());
        });
    }

    Optional<Path> findMissingFile() {
        Latest now = latest;
        return Stream.ofNullable(now)
                .flatMap(saved -> saved.checkpoint() == null
                        ? Stream.of(saved.path())
                        : saved.checkpoint().paths())
                .filter(Files::notExists)
                .findFirst();
    }

    private synchronized void keep(boolean isCheckpoint, long position, Rename rename) throws IOException {
        Latest before = latest;
        boolean repeats = before != null && before.name().position() == position;
        SnapshotName name = new SnapshotName(
                isCheckpoint,
                position,
                before != null && repeats ? before.name().generation() + 1 : 0);
        Path path = root.resolve(name.fileName());
        Latest next = new Latest(name, path, rename.to(path));
        if (before == null || before.name().position() <= position) {
            Lock replacing = lock.writeLock();
            replacing.lock();
            try {
                latest = next;
            } finally {
                replacing.unlock();
            }
        }
        deleteAllButLatest();
    }

    private void deleteAllButLatest() throws IOException {
        Latest now = latest;
        for (SnapshotName other : SnapshotName.in(root)) {
            if (now == null || !other.equals(now.name())) {
                DurableFiles.deleteTree(root.resolve(other.fileName()));
            }
        }
    }
}
