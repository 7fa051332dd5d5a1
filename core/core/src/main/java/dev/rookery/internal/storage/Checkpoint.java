package dev.rookery.internal.storage;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.snapshot.CheckpointFormat;
import dev.rookery.internal.snapshot.CheckpointFormat.StoreFile;
import dev.rookery.internal.snapshot.CheckpointFormat.Summary;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.store.KeyValueStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint's directory, which is never changed: a copy of a disk store's files, and one file in
 * {@link CheckpointFormat} that makes them the state at a log position.
 */
public record Checkpoint(Path directory, LogPosition at, Summary summary, List<StoreFile> files) {
    static final String RECORDS = "records";
    static final String STORE = "store";

    /** Reads and checks the file of records. */
    public static Checkpoint read(Path directory, long position) throws IOException {
        Path path = directory.resolve(RECORDS);
        List<Summary> summaries = new ArrayList<>();
        List<StoreFile> files = new ArrayList<>();
        SnapshotReader reader = CheckpointFormat.reader(new CheckpointFormat.Visitor() {
            @Override
            public void summary(Summary summary) {
                summaries.add(summary);
            }

            @Override
            public void file(StoreFile file) {
                if (!file.name().matches("\\w[\\w.-]*")) {
                    throw new MalformedException("it lists a file outside the checkpoint");
                }
                files.add(file);
            }
        });
        requireExists(path);
        try (SnapshotFile blocks = SnapshotFile.read(path)) {
            reader.readAll(blocks);
        } catch (MalformedException e) {
            throw new CorruptStorageException(path, String.valueOf(e.getMessage()));
        }
        if (summaries.size() != 1 || reader.checkpoint().position() != position) {
            throw new CorruptStorageException(path, "it is not the file of this checkpoint");
        }
        return new Checkpoint(directory, reader.checkpoint(), summaries.get(0), List.copyOf(files));
    }

    static StoreFile describe(Path file, DiskStoreProvider provider) throws IOException {
        String name = String.valueOf(file.getFileName());
        CRC32C crc = new CRC32C();
        if (!provider.isImmutable(name)) {
            try (InputStream in = new CheckedInputStream(Files.newInputStream(file), crc)) {
                in.transferTo(OutputStream.nullOutputStream());
            }
        }
        return new StoreFile(name, Files.size(file), crc.getValue());
    }

    /** The paths of all its files. */
    Stream<Path> paths() {
        return Stream.concat(
                Stream.of(directory.resolve(RECORDS)), files.stream().map(this::path));
    }

    SnapshotFile openRecords() throws IOException {
        return SnapshotFile.read(directory.resolve(RECORDS));
    }

    /**
     * Checks the store's files, and makes them those of a new directory.
     *
     * @param symbolic whether to use symbolic links, which leave the checkpoint untouched but do not outlive it
     */
    void linkFilesInto(Path target, DiskStoreProvider provider, boolean symbolic) throws IOException {
        Directories.create(target);
        for (StoreFile file : files) {
            Path source = path(file);
            requireExists(source);
            if (!describe(source, provider).equals(file)) {
                throw new CorruptStorageException(source, "its size or its checksum is wrong");
            }
            Path copy = target.resolve(file.name());
            if (!provider.isImmutable(file.name()) || !tryToLink(copy, source, symbolic)) {
                try (InputStream in = Files.newInputStream(source)) {
                    Files.copy(in, copy);
                }
            }
        }
    }

    /**
     * Reads the file of records to its end, and lays the pre-images over a store that was opened on this checkpoint's
     * files. It fails with a {@link MalformedException} if the file is damaged.
     *
     * @return the sequencer's records, which are as large as the sequencer's state on the heap
     */
    static List<ByteSlice> applyPreImages(SnapshotFile records, KeyValueStore store) {
        List<ByteSlice> sequencerRecords = new ArrayList<>();
        CheckpointFormat.reader(new CheckpointFormat.Visitor() {
                    @Override
                    public void preImage(byte[] entry, @Nullable ByteSlice value) {
                        store.awaitRoom();
                        store.put(entry, value);
                    }

                    @Override
                    public void sequencerRecord(ByteSlice record) {
                        sequencerRecords.add(record);
                    }
                })
                .readAll(records);
        return sequencerRecords;
    }

    private Path path(StoreFile file) {
        return directory.resolve(STORE).resolve(file.name());
    }

    private static void requireExists(Path file) throws CorruptStorageException {
        if (Files.notExists(file)) {
            throw new CorruptStorageException(file, "it is missing");
        }
    }

    private static boolean tryToLink(Path link, Path existing, boolean symbolic) {
        try {
            if (symbolic) {
                Files.createSymbolicLink(link, existing.toAbsolutePath());
            } else {
                Files.createLink(link, existing);
            }
            return true;
        } catch (IOException | UnsupportedOperationException fileSystemHasNoLinks) {
            return false;
        }
    }
}
