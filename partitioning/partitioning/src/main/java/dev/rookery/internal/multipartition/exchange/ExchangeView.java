package dev.rookery.internal.multipartition.exchange;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.ObjectId;
import dev.rookery.internal.multipartition.execution.RemoteReads;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One run's view of the objects of all destinations. This partition's objects are changed in place. The others' objects
 * are copies, which are dropped afterwards.
 *
 * <p>Every destination runs the same handler on the same values, so all make the same {@link RemoteReads} in the same
 * order. For each such read, the owner sends the answer and the other destinations wait for it.
 */
final class ExchangeView implements TransactionView {
    /** Sends this partition's answer to one remote read. */
    interface Sender {
        void send(int index, ByteSlice content);
    }

    private final int self;
    private final Placement placement;
    private final CommandExecutor executor;
    private final LocalView local;
    private final Map<ObjectId, ByteSlice> prefetched;
    private final Inbox inbox;
    /** Null for a speculative run, which must send nothing. */
    private final @Nullable Sender sender;
    /** The objects that this run has accessed, at any partition. A value is empty where there is no object. */
    private final Map<ObjectId, Optional<PRObject>> accessed = new HashMap<>();

    private final Set<ObjectId> replaced = new HashSet<>();
    private final Set<ObjectId> written = new HashSet<>();
    private final RemoteReads remoteReads;

    ExchangeView(
            TaskContext context,
            Placement placement,
            LocalView local,
            Map<ObjectId, ByteSlice> prefetched,
            Inbox inbox,
            @Nullable Sender sender) {
        this.self = context.self().partition();
        this.placement = placement;
        this.remoteReads = new RemoteReads(context.executor());
        this.executor = context.executor();
        this.local = local;
        this.prefetched = prefetched;
        this.inbox = inbox;
        this.sender = sender;
    }

    /** The value that this run needed and that has not arrived, or null. */
    Inbox.@Nullable Key missing() {
        return remoteReads.missing();
    }

    /** The objects that this run has changed and not undone. A value is empty if the object was deleted. */
    Map<ObjectId, Optional<PRObject>> changed() {
        return written.stream()
                .collect(Collectors.toMap(objectId -> objectId, objectId -> requireNonNull(accessed.get(objectId))));
    }

    @Override
    public @Nullable PRObject get(String key, String name) {
        ObjectId objectId = new ObjectId(key, name);
        Optional<PRObject> known = accessed.get(objectId);
        if (known != null) {
            return known.orElse(null);
        }
        ByteSlice encoded = isEverywhere(key) ? ByteSlice.EMPTY : prefetched.get(objectId);
        if (encoded == null) {
            encoded = remoteRead(key, () -> RemoteReads.answerGet(executor, local, key, name))
                    .rest();
        }
        return access(objectId, encoded);
    }

    @Override
    public void beforeChange(String key, String name, PRObject object) {
        written.add(new ObjectId(key, name));
        // An object that this run stored needs no undo copy, and making one could fail at its owner only.
        if (isLocal(key) && !replaced.contains(new ObjectId(key, name))) {
            local.beforeChange(key, name, object);
        }
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        ObjectId objectId = new ObjectId(key, name);
        accessed.put(objectId, Optional.ofNullable(object));
        written.add(objectId);
        if (isLocal(key)) {
            replaced.add(objectId);
            local.set(key, name, object);
        }
    }

    /** Scans a range. The owner's answer includes this run's changes, because the owner has made them too. */
    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        if (isEverywhere(key)) {
            SortedMap<String, PRObject> found = local.scan(key, from, to, limit);
            found.keySet().forEach(name -> access(new ObjectId(key, name), ByteSlice.EMPTY));
            return found;
        }
        Decoder in = remoteRead(key, () -> RemoteReads.answerScan(executor, local, key, from, to, limit));
        SortedMap<String, PRObject> found = new TreeMap<>();
        while (in.hasMore()) {
            String name = in.text();
            found.put(name, requireNonNull(access(new ObjectId(key, name), in.bytes())));
        }
        return found;
    }

    @Override
    public void emit(Event event) {
        if (isLocal(event.key())) {
            local.emit(event);
        }
    }

    @Override
    public void undo() {
        written.clear();
        local.undo();
    }

    private boolean isLocal(String key) {
        return placement.holds(self, key);
    }

    private boolean isEverywhere(String key) {
        return placement.isEverywhere(key);
    }

    private @Nullable PRObject access(ObjectId objectId, ByteSlice encoded) {
        return accessed.computeIfAbsent(
                        objectId,
                        unused -> Optional.ofNullable(
                                isLocal(objectId.key())
                                        ? local.get(objectId.key(), objectId.name())
                                        : encoded.length() == 0 ? null : executor.decode(encoded)))
                .orElse(null);
    }

    /** Returns the owner's answer to the next remote read. If this partition is the owner, also sends the answer. */
    private Decoder remoteRead(String key, Supplier<ByteSlice> atOwner) {
        Inbox.Key expected = new Inbox.Key(placement.owner(key), PartitionMessage.MessageId.SHARE + remoteReads.next());
        if (sender == null || !isLocal(key)) {
            return remoteReads.open(key, expected, sender == null ? null : inbox.get(expected));
        }
        ByteSlice answer = atOwner.get();
        sender.send(expected.index(), answer);
        return remoteReads.open(key, expected, answer);
    }
}
