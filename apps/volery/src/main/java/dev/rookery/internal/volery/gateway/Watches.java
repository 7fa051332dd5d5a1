package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.EventType;
import dev.rookery.internal.volery.wire.Watch;
import dev.rookery.internal.volery.wire.Watch.Kind;
import dev.rookery.internal.volery.wire.ZnodePaths;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One connection's watches, and the changes that may fire them. Changes arrive in any order, and before or after the
 * reply that sets a watch. So changes are buffered from the time the call is sent, and are matched against the watches
 * only when they are {@linkplain #release released} in zxid order.
 */
final class Watches {
    static final int MAX_WATCHES = 262_144;

    /** The approximate memory of a watch or a change, without its path. */
    private static final int BYTES_EACH = 256;

    private final ChangeFeed feed;
    private final ChangeFeed.Listener listener;
    private final Set<Watch> set = new HashSet<>();

    /** The watches that the calls in flight may set. */
    private final Set<Watch> expected = new HashSet<>();

    private final Queue<Change> buffered =
            new PriorityQueue<>(Comparator.comparingLong(Change::zxid).thenComparingInt(Change::index));

    /** The number of non-recursive watches on each shard. */
    private final int[] counts = new int[Shards.COUNT];

    private int recursive;
    private long shards;
    private long highestZxid;
    private long bytes;

    Watches(ChangeFeed feed, ChangeFeed.Listener listener) {
        this.feed = feed;
        this.listener = listener;
    }

    /** The shards whose changes can fire a watch. */
    long shards() {
        return recursive > 0 ? Shards.ALL : shards;
    }

    /** The highest zxid of any change buffered so far. */
    long highestZxid() {
        return highestZxid;
    }

    boolean hasBuffered() {
        return !buffered.isEmpty();
    }

    int size() {
        return set.size();
    }

    long bytes() {
        return bytes;
    }

    /** Starts buffering changes for these watches. Returns false if they would exceed the limit on watches. */
    boolean expect(List<Watch> watches) {
        if (set.size()
                        + expected.size()
                        + watches.stream().filter(watch -> !set.contains(watch)).count()
                > MAX_WATCHES) {
            return false;
        }
        expected.addAll(watches);
        watches.forEach(this::route);
        return true;
    }

    /** Forgets the expected watches, when the calls in flight have ended. */
    void expectNone() {
        List<Watch> ended = List.copyOf(expected);
        expected.clear();
        ended.forEach(this::route);
    }

    /** Sets a watch, which must have been passed to {@link #expect}. */
    void add(Watch watch) {
        if (set.add(watch)) {
            count(watch, 1);
        }
    }

    boolean has(Watch watch) {
        return set.contains(watch);
    }

    boolean remove(Watch watch) {
        boolean had = set.remove(watch);
        if (had) {
            count(watch, -1);
            route(watch);
        }
        return had;
    }

    void buffer(Change change) {
        buffered.add(change);
        highestZxid = Math.max(highestZxid, change.zxid());
        bytes += weight(change);
    }

    /**
     * Passes on the buffered changes up to the zxid that fire a watch. All changes up to the zxid must have arrived.
     */
    void release(long zxid, Consumer<Change> fired) {
        while (!buffered.isEmpty() && buffered.element().zxid() <= zxid) {
            Change change = buffered.remove();
            bytes -= weight(change);
            if (fire(change.type(), change.path())) {
                fired.accept(change);
            }
        }
    }

    void close() {
        expectNone();
        List.copyOf(set).forEach(this::remove);
        buffered.clear();
        feed.removeListener(listener);
    }

    private boolean fire(EventType type, String path) {
        boolean ofNode = type != EventType.CHILDREN_CHANGED;
        boolean data = ofNode && remove(new Watch(path, Kind.DATA));
        boolean children = (!ofNode || type == EventType.DELETED) && remove(new Watch(path, Kind.CHILDREN));
        return data
                || children
                || has(new Watch(path, Kind.PERSISTENT))
                || (ofNode
                        && recursive > 0
                        && ZnodePaths.lineage(path).stream().anyMatch(above -> has(new Watch(above, Kind.RECURSIVE))));
    }

    private void count(Watch watch, int change) {
        bytes += change * (BYTES_EACH + 2L * watch.path().length());
        if (watch.kind() == Kind.RECURSIVE) {
            recursive += change;
        } else {
            int shard = Shards.of(watch.path());
            counts[shard] += change;
            shards = counts[shard] > 0 ? shards | Shards.only(shard) : shards & ~Shards.only(shard);
        }
    }

    private void route(Watch watch) {
        boolean below = watch.kind() == Kind.RECURSIVE;
        boolean wanted = Arrays.stream(Kind.values())
                .filter(kind -> below == (kind == Kind.RECURSIVE))
                .map(kind -> new Watch(watch.path(), kind))
                .anyMatch(alike -> set.contains(alike) || expected.contains(alike));
        feed.route(watch.path(), below, listener, wanted);
    }

    private static long weight(Change change) {
        return BYTES_EACH + 2L * change.path().length() + change.acl().length;
    }
}
