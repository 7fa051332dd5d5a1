package dev.rookery.internal.upgrade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.FirstReleaseEncoding;
import dev.rookery.internal.codec.ReferenceResolver;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.RetainedInstances;
import dev.rookery.internal.execution.Transaction;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectId;
import dev.rookery.internal.upgrade.RetainedObjects.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One transaction under the first release's rules. This partition's objects are retained instances, and other
 * partitions' are copies. An object is encoded before its first change, and decoded again if the command fails. When
 * the handler returns, its writes and events are compared with those of the run under today's rules.
 */
final class FirstReleaseView implements TransactionView, RetainedInstances {
    private final RetainedObjects objects;
    private final RecordingView today;
    private final Consumer<String> onDifference;

    /** What the transaction has read, before its own writes. An encoding is empty where there is no object. */
    private final Map<ObjectId, ByteSlice> before = new HashMap<>();

    /** The writes that are bytes: timers, linked objects, and removals, which are empty. */
    private final Map<ObjectId, ByteSlice> writes = new LinkedHashMap<>();

    private final Map<ObjectId, PRObject> saved = new LinkedHashMap<>();
    private final Map<ObjectId, ByteSlice> savedLinked = new HashMap<>();
    private final List<Event> events = new ArrayList<>();
    private final Set<PRObject> changed = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Runnable> undoLog = new ArrayDeque<>();

    /** @param onDifference takes the rest of a sentence about the command */
    FirstReleaseView(RetainedObjects objects, RecordingView today, Consumer<String> onDifference) {
        this.objects = objects;
        this.today = today;
        this.onDifference = onDifference;
    }

    @Override
    public RetainedInstances retained() {
        return this;
    }

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        ObjectId id = new ObjectId(key, name);
        Supplier<@Nullable ByteSlice> answer = today.gets.get(id);
        if (answer != null) {
            return read(id, answer.get());
        }
        requireLocal(key);
        Entry entry = objects.find(id);
        return read(id, entry == null ? objects.reader().get(key, name) : entry.stored());
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        Supplier<NavigableMap<String, ByteSlice>> answer =
                today.answersTo(key, range).poll();
        if (answer == null) {
            requireLocal(key);
        }
        NavigableMap<String, ByteSlice> found =
                answer == null ? objects.reader().scan(key, range) : answer.get();
        found.replaceAll((name, encoded) -> requireNonNull(read(new ObjectId(key, name), encoded)));
        return found;
    }

    @Override
    public PRObject instance(String key, String name, Supplier<PRObject> decode) {
        if (!today.isLocal(key)) {
            return decode.get();
        }
        ObjectId id = new ObjectId(key, name);
        Entry entry = objects.find(id);
        PRObject instance = entry == null ? null : entry.instance();
        if (instance == null) {
            instance = decode.get();
            ByteSlice stored = requireNonNull(before.get(id));
            objects.put(
                    id,
                    entry == null
                            ? new Entry(instance, stored, stored)
                            : new Entry(instance, entry.encoded(), entry.stored()));
        }
        requireSendable(instance);
        return instance;
    }

    @Override
    public void beginChange(String key, String name, PRObject object, Supplier<@Nullable Runnable> ownUndo) {
        if (!today.isLocal(key) || !changed.add(object)) {
            return;
        }
        Runnable own = ownUndo.get();
        if (own != null) {
            undoLog.push(own);
            return;
        }
        FirstReleaseEncoding earlier = FirstReleaseEncoding.of(object, null);
        ObjectId id = new ObjectId(key, name);
        if (isRetained(id, object)) {
            ByteSlice stored = requireNonNull(objects.find(id)).stored();
            undoLog.push(() -> objects.put(id, new Entry(null, bytesOf(id, earlier), stored)));
        }
    }

    @Override
    public void save(String key, String name, PRObject object) {
        if (!today.isLocal(key)) {
            requireSendable(object);
        }
        saved.put(new ObjectId(key, name), object);
    }

    @Override
    public void saveLinked(String key, String name, PRObject object, ReferenceResolver references) {
        ObjectId id = new ObjectId(key, name);
        savedLinked.put(id, bytesOf(id, FirstReleaseEncoding.of(object, references)));
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        writes.put(new ObjectId(key, name), encoded == null ? ByteSlice.EMPTY : encoded);
    }

    @Override
    public void emit(Event event) {
        events.add(event);
    }

    @Override
    public void finish() {
        if (today.refusal != null) {
            throw today.refusal;
        }
        Set<ObjectId> written = new LinkedHashSet<>(saved.keySet());
        written.addAll(writes.keySet());
        written.addAll(savedLinked.keySet());
        written.addAll(today.writes.keySet());
        for (ObjectId id : written) {
            PRObject instance = saved.get(id);
            // Today's run has changed such an object in place too. The two are compared at the end of the log.
            boolean isInPlace = instance != null && isRetained(id, instance) && !today.writes.containsKey(id);
            ByteSlice now = isInPlace ? null : today.writes.getOrDefault(id, before.get(id));
            if (!isInPlace && (now == null || !now.equals(valueOf(id)))) {
                onDifference.accept("would now leave another value at " + Transaction.describe(id.key(), id.name()));
            } else if (today.isLocal(id.key())) {
                retain(id, now);
            }
        }
        if (!events.equals(today.events)) {
            onDifference.accept("would now emit other events");
        }
    }

    @Override
    public void undo() {
        while (!undoLog.isEmpty()) {
            undoLog.pop().run();
        }
    }

    /** Notes the object's bytes of today, and returns those that the first release would have decoded. */
    private @Nullable ByteSlice read(ObjectId id, @Nullable ByteSlice stored) {
        Entry entry = today.isLocal(id.key()) ? objects.find(id) : null;
        before.put(id, requireNonNullElse(stored, ByteSlice.EMPTY));
        return entry == null ? stored : entry.encoded();
    }

    /** False for an instance that this transaction has put. */
    @SuppressWarnings("ReferenceEquality")
    private boolean isRetained(ObjectId id, PRObject object) {
        Entry entry = objects.find(id);
        return entry != null && entry.instance() == object;
    }

    /** What this run leaves under the key and name, in today's encoding. */
    private @Nullable ByteSlice valueOf(ObjectId id) {
        PRObject instance = saved.get(id);
        return instance == null ? writes.getOrDefault(id, before.get(id)) : RetainedObjects.encode(instance);
    }

    private void retain(ObjectId id, @Nullable ByteSlice stored) {
        PRObject instance = saved.get(id);
        ByteSlice linked = savedLinked.get(id);
        Entry earlier = objects.find(id);
        if (instance != null) {
            objects.put(
                    id,
                    new Entry(instance, stored == null ? requireNonNull(earlier).encoded() : stored, stored));
        } else if (linked != null && !linked.equals(stored)) {
            objects.put(id, new Entry(null, linked, stored));
        } else if (linked != null || writes.containsKey(id)) {
            objects.remove(id);
        }
    }

    /** Other partitions got an object as its encoding, so an object that had none failed the command. */
    private void requireSendable(PRObject object) {
        if (today.isMultiPartition()) {
            FirstReleaseEncoding.of(object, null);
        }
    }

    private void requireLocal(String key) {
        if (!today.isLocal(key)) {
            onDifference.accept("would now read other objects at " + Transaction.describe(key, null));
            throw new IllegalStateException("The log lacks an object of another partition.");
        }
    }

    /** The bytes that the first release went on with. */
    private ByteSlice bytesOf(ObjectId id, FirstReleaseEncoding encoding) {
        if (!encoding.isExact()) {
            onDifference.accept("would now keep all of the object at " + Transaction.describe(id.key(), id.name())
                    + ", of which its Jackson annotations may have dropped a part");
        }
        return encoding.bytes();
    }
}
