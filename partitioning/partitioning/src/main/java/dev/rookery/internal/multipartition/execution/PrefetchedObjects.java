package dev.rookery.internal.multipartition.execution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.store.ObjectId;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The objects that a command's destinations send each other before it runs. Each object is sent in full, as a diff, or
 * as a mark that the receiver's cached copy is still valid. An object that does not fit, or cannot be encoded, is left
 * to {@link RemoteReads}.
 */
public final class PrefetchedObjects {
    private static final int FULL = 0;
    private static final int UNCHANGED = 1;
    private static final int DIFF = 2;
    private static final int LEFT_OUT = 3;
    private static final int BYTES_PER_MARK = 6;

    /** No budget covers what a command keeps of its writes until it has settled, or a share that is made of those. */
    private static final int MAX_COMPUTED_BYTES = 16 << 10;

    /** Each object's encoding before the command, which is empty where there is no object. */
    public final Map<ObjectId, ByteSlice> values = new HashMap<>();

    private final TaskContext context;
    private final CommandTask task;
    private final int self;
    private final Footprint footprint;
    private final Map<RemoteObjectCache.Line, RemoteObjectCache.Use> uses;
    private final List<ObjectId> named;

    /** The owner of each of the named objects. */
    private final int[] owners;

    public PrefetchedObjects(
            TaskContext context,
            CommandTask task,
            Footprint footprint,
            Map<RemoteObjectCache.Line, RemoteObjectCache.Use> uses) {
        this.context = context;
        this.task = task;
        this.self = context.self().partition();
        this.footprint = footprint;
        this.uses = uses;
        this.named = ObjectId.namedBy(footprint);
        this.owners = new int[named.size()];
        for (int i = 0; i < owners.length; i++) {
            owners[i] = task.placement().owner(named.get(i).key());
        }
    }

    /**
     * What {@link #pack} gives at an owner that has no cache, and whose objects have these encodings. Null if one of
     * them is not known, or they are large.
     */
    public static @Nullable ByteSlice packKnown(List<ObjectId> objectIds, Map<ObjectId, ByteSlice> known) {
        Encoder out = new Encoder();
        for (ObjectId objectId : objectIds) {
            ByteSlice value = known.get(objectId);
            if (value == null || value.length() > MAX_COMPUTED_BYTES - out.size()) {
                return null;
            }
            writeObject(out, value, null);
        }
        return out.done();
    }

    /**
     * Completes when the earlier commands have filled in the cached copies that this owner's objects are compared with.
     */
    public CompletableFuture<Void> cachedCopiesOf(int owner) {
        return CompletableFuture.allOf(uses.entrySet().stream()
                .filter(use -> use.getKey().owner() == owner)
                .map(use -> use.getValue().before())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Reads this partition's objects. */
    public void gather() {
        List<ObjectId> own = objectsOf(self);
        long room = context.executor().maxValueBytes() - (long) BYTES_PER_MARK * own.size();
        for (ObjectId objectId : own) {
            try {
                ByteSlice encoded = requireNonNullElse(
                        context.store().reader().get(objectId.key(), objectId.name()), ByteSlice.EMPTY);
                if (encoded.length() <= Math.max(0, room)) {
                    room -= encoded.length();
                    values.put(objectId, encoded);
                }
            } catch (CodecException leftForRemoteRead) {
                // A remote read of the object fails the command, at every destination alike.
            }
        }
        keepReadOnly(self);
    }

    /** Encodes this partition's objects for one other destination, in the footprint's order. */
    public ByteSlice pack(int receiver) {
        Encoder out = new Encoder();
        long call = callsOf(receiver, false);
        for (ObjectId objectId : objectsOf(self)) {
            call++;
            ByteSlice value = values.get(objectId);
            ByteSlice cached = uses.isEmpty() ? null : cached(new RemoteObjectCache.Line(self, receiver, objectId));
            if (value == null || value.equals(cached)) {
                out.number(value == null ? LEFT_OUT : UNCHANGED);
                continue;
            }
            ByteSlice diff = value.length() == 0 || cached == null || cached.length() == 0
                    ? null
                    : task.callService(call, () -> context.executor().objects().diff(cached, value));
            writeObject(out, value, diff);
        }
        return out.done();
    }

    /**
     * Decodes one owner's objects. Returns false if the owner refers to a copy that is not cached here, which shows that an
     * earlier command has had another effect at this replica than at its leader.
     */
    public boolean unpack(int owner, ByteSlice packed) {
        Decoder in = new Decoder(packed);
        long call = callsOf(owner, true);
        for (ObjectId objectId : objectsOf(owner)) {
            call++;
            ByteSlice cached = uses.isEmpty() ? null : cached(new RemoteObjectCache.Line(owner, self, objectId));
            int mark = in.upTo(LEFT_OUT);
            if (cached == null && (mark == UNCHANGED || mark == DIFF)) {
                return false;
            }
            switch (mark) {
                case FULL -> values.put(objectId, in.bytes());
                case UNCHANGED -> values.put(objectId, requireNonNull(cached));
                case DIFF -> values.put(objectId, patch(call, requireNonNull(cached), in.bytes()));
                default -> {}
            }
        }
        keepReadOnly(owner);
        return true;
    }

    /** The values so far, with cached copies for those that have not arrived; null if a cached copy is missing. */
    public @Nullable Map<ObjectId, ByteSlice> withCachedCopies() {
        Map<ObjectId, ByteSlice> assumed = new HashMap<>(values);
        for (RemoteObjectCache.Line line : uses.keySet()) {
            if (line.cachingPartition() == self
                    && assumed.computeIfAbsent(line.objectId(), unused -> cached(line)) == null) {
                return null;
            }
        }
        return assumed;
    }

    /** The other partitions' objects after a run with these writes. Large writes are left out. */
    public Map<ObjectId, ByteSlice> remoteObjectsAfter(Map<ObjectId, ByteSlice> written) {
        Map<ObjectId, ByteSlice> after = new HashMap<>();
        int room = MAX_COMPUTED_BYTES;
        for (int i = 0; i < owners.length; i++) {
            if (owners[i] == self) {
                continue;
            }
            ObjectId objectId = named.get(i);
            ByteSlice write = written.get(objectId);
            if (write == null && values.containsKey(objectId)) {
                after.put(objectId, values.get(objectId));
            } else if (write != null && write.length() <= room) {
                room -= write.length();
                after.put(objectId, write);
            }
        }
        return after;
    }

    /** Takes the writes of the last run. Every destination has run the command, so all cache the same bytes. */
    public void updateCache(Map<ObjectId, ByteSlice> written) {
        Map<ObjectId, Optional<ByteSlice>> kept = new HashMap<>();
        uses.forEach((line, use) -> {
            if (!use.after().isDone()) {
                use.after()
                        .complete(kept.computeIfAbsent(
                                line.objectId(),
                                objectId -> cacheable(written.getOrDefault(objectId, values.get(objectId)))));
            }
        });
    }

    /** Caches read-only objects at once, because later readers run concurrently with this command and wait for them. */
    private void keepReadOnly(int owner) {
        uses.forEach((line, use) -> {
            if (line.owner() == owner
                    && !footprint.allows(line.objectId().key(), line.objectId().name(), true)) {
                use.after().complete(cacheable(values.get(line.objectId())));
            }
        });
    }

    private static void writeObject(Encoder out, ByteSlice value, @Nullable ByteSlice diff) {
        out.number(diff == null ? FULL : DIFF).bytes(diff == null ? value : diff);
    }

    /** A standby gets no result only if it has asked for a repair, which replaces whatever it computes meanwhile. */
    private ByteSlice patch(long call, ByteSlice cached, ByteSlice diff) {
        return requireNonNullElse(
                task.callService(call, () -> context.executor().objects().patch(cached, diff)), cached);
    }

    /** Where the ids of the service's calls for one message begin. Each object in the message takes the next. */
    private static long callsOf(int peer, boolean receiving) {
        return (2L * peer + (receiving ? 1 : 0)) << Integer.SIZE;
    }

    private Optional<ByteSlice> cacheable(@Nullable ByteSlice value) {
        return Optional.ofNullable(value)
                .filter(bytes -> bytes.length() <= context.config().caching().maxObjectBytes())
                .map(ByteSlice::copy);
    }

    private @Nullable ByteSlice cached(RemoteObjectCache.Line line) {
        RemoteObjectCache.Use use = uses.get(line);
        return use == null ? null : use.before().getNow(Optional.empty()).orElse(null);
    }

    private List<ObjectId> objectsOf(int owner) {
        List<ObjectId> owned = new ArrayList<>();
        for (int i = 0; i < owners.length; i++) {
            if (owners[i] == owner) {
                owned.add(named.get(i));
            }
        }
        return owned;
    }
}
