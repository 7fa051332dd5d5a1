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
 * One run's view of all destinations' objects. This partition's are changed in place, and the others' are copies that
 * are dropped afterwards.
 *
 * <p>Every destination runs the same handler on the same values, so all come to the same first touches in the same order.
 * At each, the owner sends its answer, and the others wait for that.
 */
final class ExchangeView implements TransactionView {
    /** Takes what this partition has for one first touch. */
    interface Sender {
        void send(int touch, ByteSlice content);
    }

    private final int self;
    private final Placement placement;
    private final CommandExecutor executor;
    private final LocalView local;
    private final Map<ObjectId, ByteSlice> ahead;
    private final Inbox inbox;
    /** Null for a speculative run, from which nothing may leave. */
    private final @Nullable Sender sender;
    /** What each place holds that this run has reached, whoever owns it. */
    private final Map<ObjectId, Optional<PRObject>> reached = new HashMap<>();

    private final Set<ObjectId> replaced = new HashSet<>();
    private final Set<ObjectId> written = new HashSet<>();
    private final RemoteReads remoteReads;

    ExchangeView(
            TaskContext context,
            Placement placement,
            LocalView local,
            Map<ObjectId, ByteSlice> ahead,
            Inbox inbox,
            @Nullable Sender sender) {
        this.self = context.self().partition();
        this.placement = placement;
        this.remoteReads = new RemoteReads(context.executor());
        this.executor = context.executor();
        this.local = local;
        this.ahead = ahead;
        this.inbox = inbox;
        this.sender = sender;
    }

    /** The value for lack of which the run was undone, or null. */
    Inbox.@Nullable Key missing() {
        return remoteReads.missing();
    }

    /** What each place holds that this run has changed, and not undone. */
    Map<ObjectId, Optional<PRObject>> changed() {
        return written.stream()
                .collect(Collectors.toMap(objectId -> objectId, objectId -> requireNonNull(reached.get(objectId))));
    }

    @Override
    public @Nullable PRObject get(String key, String name) {
        ObjectId objectId = new ObjectId(key, name);
        Optional<PRObject> known = reached.get(objectId);
        if (known != null) {
            return known.orElse(null);
        }
        ByteSlice encoded = isEverywhere(key) ? ByteSlice.EMPTY : ahead.get(objectId);
        if (encoded == null) {
            encoded = touch(key, () -> RemoteReads.answerGet(executor, local, key, name))
                    .rest();
        }
        return reach(objectId, encoded);
    }

    @Override
    public void beforeChange(String key, String name, PRObject object) {
        written.add(new ObjectId(key, name));
        // An object stored by this run needs no copy, and making one could fail at its owner alone.
        if (isLocal(key) && !replaced.contains(new ObjectId(key, name))) {
            local.beforeChange(key, name, object);
        }
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        ObjectId objectId = new ObjectId(key, name);
        reached.put(objectId, Optional.ofNullable(object));
        written.add(objectId);
        if (isLocal(key)) {
            replaced.add(objectId);
            local.set(key, name, object);
        }
    }

    /** The owner's answer includes this run's changes, since it has made them too. */
    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        if (isEverywhere(key)) {
            SortedMap<String, PRObject> found = local.scan(key, from, to, limit);
            found.keySet().forEach(name -> reach(new ObjectId(key, name), ByteSlice.EMPTY));
            return found;
        }
        Decoder in = touch(key, () -> RemoteReads.answerScan(executor, local, key, from, to, limit));
        SortedMap<String, PRObject> found = new TreeMap<>();
        while (in.hasMore()) {
            String name = in.text();
            found.put(name, requireNonNull(reach(new ObjectId(key, name), in.bytes())));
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

    private @Nullable PRObject reach(ObjectId objectId, ByteSlice encoded) {
        return reached.computeIfAbsent(
                        objectId,
                        unused -> Optional.ofNullable(
                                isLocal(objectId.key())
                                        ? local.get(objectId.key(), objectId.name())
                                        : encoded.length() == 0 ? null : executor.decode(encoded)))
                .orElse(null);
    }

    /** What the key's owner writes for this touch. */
    private Decoder touch(String key, Supplier<ByteSlice> atOwner) {
        Inbox.Key expected = new Inbox.Key(placement.owner(key), PartitionMessage.MessageId.SHARE + remoteReads.next());
        if (sender == null || !isLocal(key)) {
            return remoteReads.open(key, expected, sender == null ? null : inbox.get(expected));
        }
        ByteSlice answer = atOwner.get();
        sender.send(expected.subject(), answer);
        return remoteReads.open(key, expected, answer);
    }
}
