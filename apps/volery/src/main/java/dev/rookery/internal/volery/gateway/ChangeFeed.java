package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.AdvanceClock;
import dev.rookery.internal.volery.tree.ShardChanges;
import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.ZnodePaths;
import io.netty.channel.EventLoop;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The changes of the shards on which this gateway's sessions have had watches. It hands each change to those whom it may concern, and
 * knows for each shard the zxid through which it has heard all. If a session waits for a quiet shard, it has that one's clock advanced.
 */
final class ChangeFeed {
    interface Listener {
        void heard(Change change);

        /** What it {@linkplain #await awaited} may have come about. */
        void wake();

        /** Changes of that shard may have been missed. */
        void lost(int shard, Throwable cause);
    }

    /** While the loop has this many events before it, the client keeps the rest, within its own limit. */
    private static final int MAX_POSTED = 1024;

    private static final long MAX_POST_SECONDS = 10;
    private static final long RETRY_MILLIS = 100;

    private final NonBlockingClient backend;
    private final EventLoop loop;
    private final ShardLocality locality;
    private final Semaphore room = new Semaphore(MAX_POSTED);

    private final Map<String, Set<Listener>> byPath = new HashMap<>();
    private final Map<String, Set<Listener>> byAncestor = new HashMap<>();
    private final Set<Listener> listeners = new HashSet<>();
    private final Set<Listener> waiting = new LinkedHashSet<>();
    private final long[] through = new long[Shards.COUNT];
    private long subscribing;
    private long subscribed;
    private long advancing;
    private long lagging;
    private long wantedZxid;
    private boolean wakeDue;

    ChangeFeed(NonBlockingClient backend, EventLoop loop, ShardLocality locality) {
        this.backend = backend;
        this.loop = loop;
        this.locality = locality;
    }

    /** Says whether it hears these shards. If not, it sees to that, and wakes the listener. */
    boolean hears(long shards, Listener listener) {
        listeners.add(listener);
        if ((shards & ~subscribed) == 0) {
            return true;
        }
        Arrays.stream(Shards.in(shards & ~subscribed & ~subscribing)).forEach(this::subscribe);
        waiting.add(listener);
        return false;
    }

    /** The zxid through which all changes of these shards have been heard. */
    long through(long shards) {
        long least = Long.MAX_VALUE;
        for (long rest = shards; rest != 0; rest &= rest - 1) {
            least = Math.min(least, through[Long.numberOfTrailingZeros(rest)]);
        }
        return least;
    }

    /**
     * Says whether these shards have been heard through the zxid. If not, it sees to that, and wakes the listener.
     *
     * @param coming the shards whose news of that zxid is known to be on its way
     */
    boolean await(long shards, long zxid, long coming, Listener listener) {
        long behind = behind(shards, zxid);
        if (behind == 0) {
            return true;
        }
        waiting.add(listener);
        lagging |= behind & ~coming;
        wantedZxid = Math.max(wantedZxid, zxid);
        advance();
        return false;
    }

    /** Says whether the listener wants the changes of the path, or with {@code below} those of its whole subtree. */
    void route(String path, boolean below, Listener listener, boolean wanted) {
        Map<String, Set<Listener>> index = below ? byAncestor : byPath;
        if (wanted) {
            index.computeIfAbsent(path, unused -> new HashSet<>(2)).add(listener);
        } else {
            index.computeIfPresent(
                    path, (unused, others) -> others.remove(listener) && others.isEmpty() ? null : others);
        }
    }

    /** For one that has no routes left. */
    void forget(Listener listener) {
        listeners.remove(listener);
        waiting.remove(listener);
    }

    private long behind(long shards, long zxid) {
        long behind = 0;
        for (long rest = shards; rest != 0; rest &= rest - 1) {
            behind |= through[Long.numberOfTrailingZeros(rest)] < zxid ? Long.lowestOneBit(rest) : 0;
        }
        return behind;
    }

    /** One command at a time for each partition, so that one that is down holds up no other. Those who still wait after it ask again. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task does not fail.
    private void advance() {
        while ((lagging & ~advancing) != 0) {
            long partition = locality.aroundFirst(lagging & ~advancing);
            AdvanceClock command = new AdvanceClock(lagging & partition, wantedZxid);
            lagging &= ~partition;
            advancing |= partition;
            Runnable done = () -> {
                advancing &= ~partition;
                lagging &= ~partition;
                wakeSoon();
            };
            backend.send(
                    command, none -> done.run(), failure -> loop.schedule(done, RETRY_MILLIS, TimeUnit.MILLISECONDS));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It fails only once the loop has stopped.
    private void subscribe(int shard) {
        subscribing |= Shards.only(shard);
        backend.start(
                () -> CompletableFuture.completedFuture(backend.client.subscribe(
                        Shards.key(shard), ShardChanges.class, changes -> post(shard, changes))),
                subscription -> {
                    subscribed |= Shards.only(shard);
                    subscription.ended().whenCompleteAsync((none, cause) -> lose(shard, cause), loop);
                    wakeSoon();
                },
                cause -> lose(shard, cause));
    }

    private void lose(int shard, Throwable cause) {
        subscribing &= ~Shards.only(shard);
        subscribed &= ~Shards.only(shard);
        through[shard] = 0;
        List.copyOf(listeners).forEach(listener -> listener.lost(shard, cause));
    }

    /** On a thread of the client. */
    private void post(int shard, ShardChanges changes) {
        try {
            if (!room.tryAcquire(MAX_POST_SECONDS, TimeUnit.SECONDS)) {
                throw new IllegalStateException("The gateway is too slow for the changes.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The gateway is closing.", e);
        }
        loop.execute(() -> {
            room.release();
            changes.changes().forEach(this::dispatch);
            through[shard] = changes.through();
            wakeSoon();
        });
    }

    private void dispatch(Change change) {
        Set<Listener> concerned = byPath.getOrDefault(change.path(), Set.of());
        if (!byAncestor.isEmpty()) {
            concerned = new HashSet<>(concerned);
            for (String path : ZnodePaths.lineage(change.path())) {
                concerned.addAll(byAncestor.getOrDefault(path, Set.of()));
            }
        }
        for (Listener listener : concerned) {
            listener.heard(change);
            waiting.add(listener);
        }
    }

    /** After the events that the loop has before it, so that one look serves them all. */
    private void wakeSoon() {
        if (!wakeDue && !waiting.isEmpty()) {
            wakeDue = true;
            loop.execute(() -> {
                wakeDue = false;
                List<Listener> woken = List.copyOf(waiting);
                waiting.clear();
                woken.forEach(Listener::wake);
            });
        }
    }
}
