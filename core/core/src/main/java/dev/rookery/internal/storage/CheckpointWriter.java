package dev.rookery.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.SnapshotOutput;
import dev.rookery.internal.snapshot.CheckpointFormat;
import dev.rookery.internal.snapshot.CheckpointFormat.StoreFile;
import dev.rookery.internal.snapshot.CheckpointFormat.Summary;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes a {@link Checkpoint} under a temporary name. One atomic rename then makes it current, so the objects, the
 * sequencer's state and the position are on disk together or not at all.
 */
public final class CheckpointWriter implements SnapshotOutput {
    private final Path root;
    private final LogPosition at;

    private final DiskStore store;
    private final DiskStoreProvider provider;
    private final SnapshotFile.Access access;
    private final Consumer<Checkpoint> keep;
    private final SnapshotFile records;
    private final SnapshotWriter writer;
    private @Nullable Path partial;
    private @Nullable Checkpoint written;
    private volatile long storeBytes;
    private volatile boolean closed;

    /**
     * Touches no file yet.
     *
     * @param root the data directory
     * @param keep renames a complete checkpoint
     */
    public CheckpointWriter(
            Path root,
            LogPosition at,
            DiskStore store,
            DiskStoreProvider provider,
            SnapshotFile.Access access,
            Consumer<Checkpoint> keep) {
        this.root = root;
        this.at = at;

        this.store = store;
        this.provider = provider;
        this.access = access;
        this.keep = keep;
        this.records = SnapshotFile.in(root);
        this.writer = new SnapshotWriter(at, records::append);
        records.accessThrough(access);
    }

    @Override
    public SnapshotSink sink() {
        return writer;
    }

    @Override
    public synchronized @Nullable String saveObjects(CopyOnWriteSnapshot objects, Runnable throttle) {
        if (closed) {
            return "it was abandoned";
        }
        Path directory = access.call(this::createDirectory);
        partial = directory;
        String failure = objects.finishWithCopy(
                onContentFixed -> copyStore(directory, onContentFixed),
                (entry, value) -> writer.add(CheckpointFormat.encodePreImage(entry, value)));
        if (failure == null) {
            List<StoreFile> files = access.call(() -> describeFiles(directory));
            Summary summary = new Summary(objects.keyCount());
            files.forEach(file -> writer.add(CheckpointFormat.encode(file)));
            writer.add(CheckpointFormat.encode(summary));
            storeBytes = files.stream().mapToLong(StoreFile::bytes).sum();
            written = new Checkpoint(directory, at, summary, files);
        }
        return failure;
    }

    @Override
    public synchronized void commit() {
        Checkpoint checkpoint = requireNonNull(written);
        records.commit(checkpoint.directory().resolve(Checkpoint.RECORDS));
        keep.accept(checkpoint);
    }

    @Override
    public long bytes() {
        return storeBytes + records.bytes();
    }

    @Override
    public void close() {
        closed = true;
        records.close();
        access.runLater(this::deletePartial);
    }

    private Path createDirectory() {
        try {
            Path directory = DurableFiles.partialIn(root);
            Directories.create(directory);
            return directory;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void copyStore(Path directory, Runnable onContentFixed) {
        try {
            store.checkpoint(directory.resolve(Checkpoint.STORE), onContentFixed);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private List<StoreFile> describeFiles(Path directory) {
        try (Stream<Path> paths = Files.list(directory.resolve(Checkpoint.STORE))) {
            List<StoreFile> files = new ArrayList<>();
            for (Path path : paths.toList()) {
                files.add(Checkpoint.describe(path, provider));
            }
            return files;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private synchronized void deletePartial() {
        try {
            if (partial != null) {
                DurableFiles.deleteTree(partial);
            }
        } catch (IOException | UncheckedIOException e) {
            LoggerFactory.getLogger(CheckpointWriter.class).warn("Could not remove {}: {}", partial, e.toString());
        }
    }

    private UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException(root + " cannot be used: " + DurableFiles.reason(cause), cause);
    }
}
