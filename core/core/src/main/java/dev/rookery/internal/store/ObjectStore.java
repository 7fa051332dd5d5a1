package dev.rookery.internal.store;

import dev.rookery.PRObject;
import dev.rookery.internal.execution.CopyOnWriteSnapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A partition's objects. The scheduler lets one writer at a time reach a key; the maps are concurrent because different
 * keys are written at once, and a {@link CopyOnWriteSnapshot} iterates over them concurrently.
 */
public final class ObjectStore {
    /** Receives one object with its key and name. */
    public interface Visitor {
        void visit(String key, String name, PRObject object);
    }

    /** When a timer is due, and its key and name. */
    public record Due(long millis, String key, String name) {}

    private final ConcurrentNavigableMap<Due, Timer> timers = new ConcurrentSkipListMap<>(
            Comparator.comparingLong(Due::millis).thenComparing(Due::key).thenComparing(Due::name));
    /**
     * The keys of one bucket, which can be listed without scanning the other buckets. With dynamic placement a bucket
     * is a slot.
     */
    private static final class SlotBucket {
        final ConcurrentMap<String, PRObject> own = new ConcurrentHashMap<>();
        final ConcurrentMap<String, NamedObjects> named = new ConcurrentHashMap<>();

        Stream<String> keys() {
            return Stream.concat(own.keySet().stream(), named.keySet().stream().filter(key -> !own.containsKey(key)));
        }
    }

    private final AtomicReferenceArray<@Nullable SlotBucket> buckets;
    private final Queue<SlotBucket> usedBuckets = new ConcurrentLinkedQueue<>();
    private final ToIntFunction<String> bucketOf;
    private final LongAdder keyCount = new LongAdder();

    public ObjectStore() {
        this(1, key -> 0);
    }

    public ObjectStore(int bucketCount, ToIntFunction<String> bucketOf) {
        this.buckets = new AtomicReferenceArray<>(bucketCount);
        this.bucketOf = bucketOf;
    }

    public @Nullable PRObject get(String key, String name) {
        if (name.isEmpty()) {
            return bucket(key).own.get(key);
        }
        NamedObjects objects = bucket(key).named.get(key);
        return objects == null ? null : objects.get(name);
    }

    /** Whether the key holds anything. */
    public boolean has(String key) {
        SlotBucket bucket = bucket(key);
        return bucket.own.containsKey(key) || bucket.named.containsKey(key);
    }

    /** Stores an object, or with null removes one. Returns the previous object. */
    public @Nullable PRObject set(String key, String name, @Nullable PRObject object) {
        SlotBucket bucket = bucket(key);
        if (name.isEmpty()) {
            PRObject previous = object == null ? bucket.own.remove(key) : bucket.own.put(key, object);
            if ((previous == null) != (object == null) && !bucket.named.containsKey(key)) {
                keyCount.add(object == null ? -1 : 1);
            }
            return previous;
        }
        NamedObjects objects = bucket.named.computeIfAbsent(key, unused -> new NamedObjects());
        boolean wasEmpty = objects.isEmpty();
        PRObject previous = objects.set(name, object);
        if (objects.isEmpty()) {
            bucket.named.remove(key);
        }
        if (wasEmpty != objects.isEmpty() && !bucket.own.containsKey(key)) {
            keyCount.add(wasEmpty ? 1 : -1);
        }
        if (previous instanceof Timer timer) {
            timers.remove(new Due(timer.dueMillis, key, name));
        }
        if (object instanceof Timer timer) {
            timers.put(new Due(timer.dueMillis, key, name), timer);
        }
        return previous;
    }

    /** How many keys hold objects. */
    public long size() {
        return keyCount.sum();
    }

    /** The keys in one bucket, in no order. Must not run concurrently with a write. */
    public Stream<String> keysIn(int bucket) {
        return Stream.ofNullable(buckets.get(bucket)).flatMap(SlotBucket::keys);
    }

    /**
     * All timers, the earliest first. Any thread may read the map, which includes the timers of commands that may yet
     * be undone.
     */
    public SortedMap<Due, Timer> timers() {
        return timers;
    }

    /**
     * The first {@code limit} keys, from {@code first} on, that pass the filter. Must not run concurrently with a
     * write.
     */
    public List<String> keys(String first, int limit, Predicate<String> filter) {
        TreeSet<String> lowest = new TreeSet<>();
        usedBuckets.stream().flatMap(SlotBucket::keys).forEach(key -> {
            if (limit > 0
                    && key.compareTo(first) >= 0
                    && (lowest.size() < limit || key.compareTo(lowest.last()) < 0)
                    && filter.test(key)) {
                lowest.add(key);
                if (lowest.size() > limit) {
                    lowest.pollLast();
                }
            }
        });
        return List.copyOf(lowest);
    }

    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        NamedObjects objects = bucket(key).named.get(key);
        return objects == null ? new TreeMap<>() : objects.scan(from, to, limit);
    }

    /**
     * Visits one key's objects in the order of their names. It visits at least every object that stays stored during
     * the whole iteration.
     */
    public void forEachUnder(String key, Visitor visitor) {
        PRObject object = bucket(key).own.get(key);
        if (object != null) {
            visitor.visit(key, "", object);
        }
        NamedObjects objects = bucket(key).named.get(key);
        if (objects != null) {
            objects.forEach((name, next) -> visitor.visit(key, name, next));
        }
    }

    /** Visits at least every object that stays stored during the whole iteration. */
    public void forEach(Visitor visitor) {
        for (SlotBucket bucket : usedBuckets) {
            bucket.own.forEach((key, object) -> visitor.visit(key, "", object));
            bucket.named.forEach((key, objects) -> objects.forEach((name, object) -> visitor.visit(key, name, object)));
        }
    }

    /** Drops every object. Must not run concurrently with a write, and an iteration in progress may miss objects. */
    public void clear() {
        usedBuckets.clear();
        for (int index = 0; index < buckets.length(); index++) {
            buckets.set(index, null);
        }
        timers.clear();
        keyCount.reset();
    }

    private SlotBucket bucket(String key) {
        int index = bucketOf.applyAsInt(key);
        SlotBucket bucket = buckets.get(index);
        return bucket != null ? bucket : createBucket(index);
    }

    private synchronized SlotBucket createBucket(int index) {
        SlotBucket bucket = buckets.get(index);
        if (bucket == null) {
            bucket = new SlotBucket();
            // List the bucket before publishing it, so that an iteration finds whatever is stored in it.
            usedBuckets.add(bucket);
            buckets.set(index, bucket);
        }
        return bucket;
    }
}
