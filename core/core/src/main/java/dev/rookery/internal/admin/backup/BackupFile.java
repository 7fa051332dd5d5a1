package dev.rookery.internal.admin.backup;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.storage.SnapshotFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** The format of a backup: a header block, and then each partition's objects as the blocks of a snapshot. */
public final class BackupFile {
    /**
     * The first block of a backup.
     *
     * @param token identifies this backup
     * @param fencedCluster for a backup that a recovery wrote, the name of the cluster that it replaces; otherwise
     * empty
     */
    public record Header(long token, int partitions, String fencedCluster) {}

    private static final String MAGIC = "Rookery backup";

    /** Version 2 adds the fenced cluster. A backup without a fenced cluster is still written as version 1. */
    private static final int VERSION = 2;

    private BackupFile() {}

    public static void requireAbsent(Path file) {
        if (Files.exists(file)) {
            throw new IllegalArgumentException(file + " already exists; remove it, or choose another name.");
        }
    }

    public static ByteSlice toBlock(Header header) {
        Encoder out = new Encoder()
                .text(MAGIC)
                .number(header.fencedCluster().isEmpty() ? 1 : VERSION)
                .number(header.token())
                .number(header.partitions());
        if (!header.fencedCluster().isEmpty()) {
            out.text(header.fencedCluster());
        }
        return out.number(Hashes.of(0, out.done())).done();
    }

    /** Passes every object to the sink. An {@link IllegalArgumentException} says what is wrong with the file. */
    public static Header read(Path file, SnapshotSink objects) {
        try (SnapshotFile blocks = SnapshotFile.read(file)) {
            Header header = header(file, blocks);
            for (int partition = 0; partition < header.partitions(); partition++) {
                SnapshotReader.ofObjects(objects).readAll(blocks);
            }
            return header;
        } catch (MalformedException e) {
            throw new IllegalArgumentException(file + " is damaged (" + e.getMessage() + "); use another copy.", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("Cannot read " + DurableFiles.reason(e) + ".", e);
        }
    }

    private static Header header(Path file, SnapshotFile blocks) {
        ByteSlice block;
        Decoder in;
        try {
            block = Objects.requireNonNullElse(blocks.take(), ByteSlice.EMPTY);
            in = new Decoder(block);
            if (!in.text().equals(MAGIC)) {
                throw new MalformedException("the magic text is missing");
            }
        } catch (MalformedException e) {
            throw new IllegalArgumentException(file + " is not a backup; \"rookery backup\" writes one.", e);
        }
        int version = in.integer();
        if (version < 1 || version > VERSION) {
            throw new IllegalArgumentException(
                    file + " has format " + version + ", and this release reads 1 to " + VERSION + "; upgrade it.");
        }
        Header header = new Header(in.number(), in.integer(), version == 1 ? "" : in.text());
        if (!toBlock(header).equals(block)) {
            throw new MalformedException("its header fails its checksum");
        }
        return header;
    }
}
