package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * The file that turns a copy of a disk store's files into the state at one log position. It is a snapshot that has, in
 * place of objects, the pre-images to lay over the store, a list of the store's files, and a summary.
 */
public final class CheckpointFormat {
    /** It covers the store's entries too: their keys, their indexes, and the encoding of objects. */
    private static final int VERSION = 1;

    /** How many keys hold objects. */
    public record Summary(long keyCount) {}

    /** One of the store's files. The checksum is 0 for a file that the store checks as it reads it. */
    public record StoreFile(String name, long bytes, long checksum) {}

    /** Receives the records of a checkpoint's file. */
    public interface Visitor {
        default void summary(Summary summary) {}

        default void file(StoreFile file) {}

        /** The value is null if the store had no such entry. */
        default void preImage(byte[] entry, @Nullable ByteSlice value) {}

        /** A record that an ordinary snapshot has too, for {@link SnapshotWriter#add}. */
        default void sequencerRecord(ByteSlice record) {}
    }

    private CheckpointFormat() {}

    public static ByteSlice encode(Summary summary) {
        return new Encoder()
                .number(SnapshotFormat.SUMMARY)
                .number(VERSION)
                .number(summary.keyCount())
                .done();
    }

    public static ByteSlice encode(StoreFile file) {
        return new Encoder()
                .number(SnapshotFormat.STORE_FILE)
                .text(file.name())
                .number(file.bytes())
                .number(file.checksum())
                .done();
    }

    public static ByteSlice encodePreImage(byte[] entry, @Nullable ByteSlice value) {
        ByteSlice bytes = value == null ? ByteSlice.EMPTY : value;
        return new Encoder(entry.length + bytes.length() + 32)
                .number(SnapshotFormat.PRE_IMAGE)
                .bytes(ByteSlice.of(entry))
                .flag(value != null)
                .raw(bytes)
                .done();
    }

    public static SnapshotReader reader(Visitor visitor) {
        SnapshotSink noObjects = (key, name, encoded) -> {
            throw new MalformedException("the checkpoint has an object among its records");
        };
        return new SnapshotReader(noObjects, (tag, in) -> {
            switch (tag) {
                case SnapshotFormat.SUMMARY -> {
                    int version = in.integer();
                    if (version != VERSION) {
                        throw new MalformedException(
                                "the checkpoint has format " + version + ", and this release reads " + VERSION);
                    }
                    visitor.summary(new Summary(in.number()));
                }
                case SnapshotFormat.STORE_FILE -> visitor.file(new StoreFile(in.text(), in.number(), in.number()));
                case SnapshotFormat.PRE_IMAGE -> visitor.preImage(in.bytes().toArray(), in.flag() ? in.rest() : null);
                default ->
                    visitor.sequencerRecord(
                            new Encoder().number(tag).raw(in.rest()).done());
            }
        });
    }
}
