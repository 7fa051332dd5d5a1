package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectId;
import java.io.IOError;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object of a backup that is too large for one command, while it is being restored. */
@WireName("rookery.Pieces")
public final class ChunkedObject extends PRObject {
    private List<byte[]> pieces = List.of();

    ChunkedObject() {}

    /**
     * Adds one piece to the payload of a {@link dev.rookery.internal.protocol.BackupCommandType#LOAD} command. A small object is sent as a single
     * piece.
     */
    public static void write(Encoder out, String key, String name, int index, boolean last, ByteSlice piece) {
        out.text(key).text(name).number(index).flag(last).bytes(piece);
    }

    /** Runs a {@link dev.rookery.internal.protocol.BackupCommandType#LOAD} command. */
    static Outcome load(CommandExecutor executor, Envelope command, TransactionView view) {
        try {
            Decoder in = new Decoder(command.payload());
            in.number();
            Map<ObjectId, ByteSlice> written = new HashMap<>();
            while (in.hasMore()) {
                String key = in.text();
                String name = in.text();
                requireWritable(command, key, name);
                int index = in.integer();
                List<byte[]> before = index == 0
                        ? List.of()
                        : earlier(
                                executor,
                                written.computeIfAbsent(new ObjectId(key, name), id -> view.get(key, name)),
                                index);
                boolean last = in.flag();
                ChunkedObject all = new ChunkedObject();
                all.pieces = Stream.concat(before.stream(), Stream.of(in.bytes().toArray()))
                        .toList();
                Map<String, ByteSlice> loaded = last
                        ? all.join(executor, key, name)
                        : Map.of(name, TypeCodec.stored(ChunkedObject.class).encodeNamed(all));
                if (index > 0 && !loaded.containsKey(name)) {
                    // The earlier pieces are stored under the name of the object that has migrated.
                    view.set(key, name, null);
                }
                loaded.forEach((newName, encoded) -> {
                    requireWritable(command, key, newName);
                    ObjectId id = new ObjectId(key, newName);
                    if (last && executor.declared().migrations().mayWrite(newName)) {
                        requireNoOther(
                                executor, id, written.computeIfAbsent(id, unused -> view.get(key, newName)), encoded);
                    }
                    written.put(id, encoded);
                    view.set(key, newName, encoded);
                });
            }
            return Outcome.NOTHING;
        } catch (RuntimeException e) {
            view.undo();
            return Outcome.failed(e);
        }
    }

    private static void requireWritable(Envelope command, String key, String name) {
        if (!command.footprint().allows(key, name, true)) {
            throw new IllegalStateException("The footprint lacks " + Transaction.describe(key, name) + ".");
        }
    }

    /** A restore that is run again finds the same row, or its pieces. Any other row would be lost. */
    private static void requireNoOther(
            CommandExecutor executor, ObjectId id, @Nullable ByteSlice stored, ByteSlice row) {
        if (stored != null
                && !stored.equals(row)
                && executor.declared().typeOf(stored).type() != ChunkedObject.class) {
            throw new IllegalStateException(RowMigrations.collision(id.key(), id.name()));
        }
    }

    private static List<byte[]> earlier(CommandExecutor executor, @Nullable ByteSlice stored, int index) {
        TypeRegistry.StoredType type = executor.declared().stored(ChunkedObject.class);
        if (stored != null && executor.declared().typeOf(stored).equals(type)) {
            List<byte[]> pieces = ((ChunkedObject) executor.objects().decode(type, stored, null)).pieces;
            if (pieces.size() == index) {
                return pieces;
            }
        }
        throw new IllegalStateException("A piece of an object came out of order.");
    }

    private Map<String, ByteSlice> join(CommandExecutor executor, String key, String name) {
        Encoder joined = new Encoder();
        pieces.forEach(piece -> joined.raw(ByteSlice.of(piece)));
        try {
            return executor.objects().load(key, name, joined.done(), EncodingOrigin.CLIENT);
        } catch (ReplicaFatalError e) {
            // A client chose these bytes, so they must not stop every replica. But another version of the service may
            // have loaded them, so only a logged decision can fail the command.
            throw new IOError(new IOException(e.getMessage(), e));
        }
    }
}
