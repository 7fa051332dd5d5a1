package dev.rookery.internal.multipartition.migration;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.store.ObjectId;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The objects that a placement change moves from one partition to another, encoded as values. Objects go in chunks
 * of a fixed count. Only a chunk that is too large for one value is split into pieces.
 */
public final class MigrationPayload {
    private static final int OBJECTS_PER_CHUNK = 64;
    private static final int MAX_PIECES = 1024;
    private static final int HEADER_BYTES = 64;

    private final CommandExecutor executor;
    private final int source;
    private final boolean converts;
    private int chunks = 1;
    private int unpacked;

    /**
     * Creates the receiver's side of a payload from {@code source}. Keys move only within one build, so objects
     * keep their bytes, and a standby stores the same. Only those from a vote without a build are converted.
     */
    public MigrationPayload(CommandExecutor executor, int source, VoterState sourceVote) {
        this.converts = !sourceVote.hasBuild();
        this.executor = executor;
        this.source = source;
    }

    /** Encodes the objects, and passes on each value with its index in the message id. There is at least one value. */
    static void pack(
            CommandExecutor executor,
            ObjectReader store,
            List<ObjectId> objectIds,
            BiConsumer<Integer, ByteSlice> values) {
        int chunks = Math.max(1, (objectIds.size() + OBJECTS_PER_CHUNK - 1) / OBJECTS_PER_CHUNK);
        for (int chunk = 0; chunk < chunks; chunk++) {
            Encoder out = new Encoder();
            for (ObjectId objectId : objectIds.subList(
                    chunk * OBJECTS_PER_CHUNK, Math.min(objectIds.size(), (chunk + 1) * OBJECTS_PER_CHUNK))) {
                out.text(objectId.key()).text(objectId.name()).bytes(read(store, objectId));
            }
            ByteSlice whole = out.done();
            long checksum = Hashes.of(0, whole);
            int room = executor.maxValueBytes() - HEADER_BYTES;
            int pieces = whole.length() / room + 1;
            for (int piece = 0; piece < pieces; piece++) {
                ByteSlice content =
                        new ByteSlice(whole.array(), piece * room, Math.min(room, whole.length() - piece * room));
                values.accept(
                        indexOf(chunk, piece),
                        new Encoder()
                                .number(chunks)
                                .number(pieces)
                                .number(checksum)
                                .raw(content)
                                .done());
            }
        }
    }

    /**
     * Stores the objects that have arrived, and returns whether the payload is complete.
     *
     * @param keyCheck gets each object's key first
     */
    public boolean unpack(Inbox inbox, TransactionView view, Consumer<String> keyCheck) {
        for (; unpacked < chunks; unpacked++) {
            ByteSlice chunk = nextChunk(inbox);
            if (chunk == null) {
                return false;
            }
            for (Decoder in = new Decoder(chunk); in.hasMore(); ) {
                String key = in.text();
                String name = in.text();
                keyCheck.accept(key);
                ByteSlice object = in.bytes();
                if (converts) {
                    executor.objects()
                            .load(key, name, object, EncodingOrigin.PEER)
                            .forEach((newName, encoded) -> view.set(key, newName, encoded));
                } else {
                    view.set(key, name, object.copy());
                }
            }
        }
        return true;
    }

    private @Nullable ByteSlice nextChunk(Inbox inbox) {
        List<ByteSlice> contents = new ArrayList<>();
        long checksum = 0;
        for (int pieces = 1; contents.size() < pieces; ) {
            ByteSlice value = inbox.get(new Inbox.Key(source, indexOf(unpacked, contents.size())));
            if (value == null) {
                return null;
            }
            Decoder in = new Decoder(value);
            chunks = in.integer();
            pieces = in.integer();
            checksum = in.number();
            contents.add(in.rest());
        }
        Encoder whole = new Encoder();
        contents.forEach(whole::raw);
        if (Hashes.of(0, whole.done()) != checksum) {
            throw new ReplicaFatalError(
                    "Replicas of partition " + source + " sent inconsistent pieces of the objects in a migration.",
                    null);
        }
        return whole.done();
    }

    private static int indexOf(int chunk, int piece) {
        return Math.addExact(PartitionMessage.MessageId.SHARE + piece, Math.multiplyExact(chunk, MAX_PIECES));
    }

    /** The probe before a move or a join has found that these objects can be encoded, so a failure means a write since then. */
    private static ByteSlice read(ObjectReader store, ObjectId objectId) {
        try {
            return requireNonNull(store.get(objectId.key(), objectId.name()));
        } catch (CodecException e) {
            throw new ReplicaFatalError(
                    "The key " + MessageText.quote(objectId.key()) + " cannot move, since " + e.getMessage(), e);
        }
    }
}
