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
 * Subscribes to the shards on which this gateway's sessions have had watches, and passes each change to the listeners
 * that watch its path. For each shard, the feed knows the zxid up to which it has received every change. If a session
 * waits for an idle shard, the feed sends {@link AdvanceClock} to that shard.
 */
final class ChangeFeed {
    interface Listener {
        void onChange(Change change);

        /** Called when a subscription or a zxid that the listener {@linkplain #await waits for} may have arrived. */
        void wake();

        /** Called when the shard's subscription has failed, so its changes may have been missed. */
        void onSubscriptionLost(int shard, Throwable cause);
    }

    /** The most events queued on the event loop. The client buffers further events, up to its own limit. */
    private static final int MAX_POSTED = 1024;

    private static final long MAX_POST_SECONDS = 10;
    private static final long RETRY_MILLIS = 100;

    private final NonBlockingClient cluster;
    private final EventLoop loop;
    private final ShardLocality locality;
    private final Semaphore postPermits = new Semaphore(MAX_POSTED);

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

    ChangeFeed(NonBlockingClient cluster, EventLoop loop, ShardLocality locality) {
        this.cluster = cluster;
        this.loop = loop;
        this.locality = locality;
    }

    /** Returns whether the feed is subscribed to these shards. If not, it subscribes and then wakes the listener. */
    boolean ensureSubscribed(long shards, Listener listener) {
        listeners.add(listener);
        if ((shards & ~subscribed) == 0) {
            return true;
        }
        Arrays.stream(Shards.in(shards & ~subscribed & ~subscribing)).forEach(this::subscribe);
        waiting.add(listener);
        return false;
    }

    /** The zxid up to which every change of these shards has been received. */
    long receivedThrough(long shards) {
        long least = Long.MAX_VALUE;
        for (long rest = shards; rest != 0; rest &= rest - 1) {
            least = Math.min(least, through[Long.numberOfTrailingZeros(rest)]);
        }
        return least;
    }

    /**
     * Returns whether every change of these shards up to the zxid has been received. If not, advances the clocks of the
     * lagging shards and wakes the listener later.
     *
     * @param coming the shards that are known to have published that zxid already, and so need no advancing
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

    /** Sets whether the listener receives the changes of the path or, with {@code below}, of its whole subtree. */
    void route(String path, boolean below, Listener listener, boolean wanted) {
        Map<String, Set<Listener>> index = below ? byAncestor : byPath;
        if (wanted) {
            index.computeIfAbsent(path, unused -> new HashSet<>(2)).add(listener);
        } else {
            index.computeIfPresent(
                    path, (unused, others) -> others.remove(listener) && others.isEmpty() ? null : others);
        }
    }

    /** Removes a listener. The caller must have removed its routes. */
    void removeListener(Listener listener) {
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

    /**
     * Keeps at most one {@link AdvanceClock} in flight per partition, so a partition that is down delays no other.
     * Listeners that still wait when the command ends call {@link #await} again.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The task does not fail.
    private void advance() {
        while ((lagging & ~advancing) != 0) {
            long partition = locality.colocatedWithLowest(lagging & ~advancing);
            AdvanceClock command = new AdvanceClock(lagging & partition, wantedZxid);
            lagging &= ~partition;
            advancing |= partition;
            Runnable done = () -> {
                advancing &= ~partition;
                lagging &= ~partition;
                wakeSoon();
            };
            cluster.send(
                    command, none -> done.run(), failure -> loop.schedule(done, RETRY_MILLIS, TimeUnit.MILLISECONDS));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The future fails only after the loop has stopped.
    private void subscribe(int shard) {
        subscribing |= Shards.only(shard);
        cluster.start(
                () -> CompletableFuture.completedFuture(cluster.client.subscribe(
                        Shards.key(shard), ShardChanges.class, changes -> post(shard, changes))),
                subscription -> {
                    subscribed |= Shards.only(shard);
                    subscription.ended().whenCompleteAsync((none, cause) -> failSubscription(shard, cause), loop);
                    wakeSoon();
                },
                cause -> failSubscription(shard, cause));
    }

    private void failSubscription(int shard, Throwable cause) {
        subscribing &= ~Shards.only(shard);
        subscribed &= ~Shards.only(shard);
        through[shard] = 0;
        List.copyOf(listeners).forEach(listener -> listener.onSubscriptionLost(shard, cause));
    }

    /** Hands an event to the event loop. Called on a thread of the client. */
    private void post(int shard, ShardChanges changes) {
        try {
            if (!postPermits.tryAcquire(MAX_POST_SECONDS, TimeUnit.SECONDS)) {
                throw new IllegalStateException("The gateway is too slow for the changes.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The gateway is closing.", e);
        }
        loop.execute(() -> {
            postPermits.release();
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
            listener.onChange(change);
            waiting.add(listener);
        }
    }

    /** Wakes the waiting listeners after the events already queued on the loop, so one wake-up covers them all. */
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
