package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.AnnounceGateway;
import dev.rookery.internal.volery.tree.AnnounceGateway.Presence;
import io.netty.channel.EventLoop;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * The cluster's running gateways, as this one has heard of them. Monitoring tools expect an ensemble to have one
 * leader, so the oldest gateway calls itself that. The role has no other effect.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The futures fail only after the loop has stopped.
final class GatewayRoster {
    private static final long ANNOUNCE_INTERVAL_MILLIS = 2000;
    private static final long EXPIRY_MILLIS = 7000;
    private static final long LEAVE_TIMEOUT_MILLIS = 500;
    private static final int MAX_OTHERS = 1024;
    private static final int RANDOM_BITS = 20;

    private final NonBlockingClient cluster;
    private final EventLoop loop;
    private final long id = System.currentTimeMillis() << RANDOM_BITS
            | ThreadLocalRandom.current().nextInt(1 << RANDOM_BITS);

    /** When each of the other gateways was last heard, by its id. */
    private final SortedMap<Long, Long> others = new TreeMap<>();

    private boolean subscribing;
    private boolean subscribed;
    private boolean announcing;
    private boolean announceAgain;

    GatewayRoster(NonBlockingClient cluster, EventLoop loop) {
        this.cluster = cluster;
        this.loop = loop;
    }

    void start() {
        loop.scheduleWithFixedDelay(this::tick, 0, ANNOUNCE_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** ZooKeeper's name for this gateway's role. */
    String mode() {
        return others.isEmpty() ? "standalone" : isLeader() ? "leader" : "follower";
    }

    boolean isLeader() {
        return !others.isEmpty() && id < others.firstKey();
    }

    int otherGateways() {
        return others.size();
    }

    /** Spares the other gateways the wait for this one's expiry. Called after the event loop has stopped. */
    void leave() {
        if (subscribed && !others.isEmpty()) {
            cluster.sendAndWait(new AnnounceGateway(new Presence(id, false)), LEAVE_TIMEOUT_MILLIS);
        }
    }

    private void tick() {
        others.values().removeIf(heardMillis -> GatewayServer.millis() - heardMillis > EXPIRY_MILLIS);
        if (subscribed) {
            announce();
        } else if (!subscribing) {
            subscribe();
        }
    }

    private void subscribe() {
        subscribing = true;
        cluster.start(
                () -> CompletableFuture.completedFuture(cluster.client.subscribe(
                        AnnounceGateway.KEY, Presence.class, presence -> loop.execute(() -> heard(presence)))),
                subscription -> {
                    subscribing = false;
                    subscribed = true;
                    subscription.ended().whenCompleteAsync((none, cause) -> subscribed = false, loop);
                    announce();
                },
                failure -> subscribing = false);
    }

    private void heard(Presence presence) {
        long gateway = presence.gateway();
        if (!presence.running()) {
            others.remove(gateway);
        } else if (gateway != id && (others.size() < MAX_OTHERS || others.containsKey(gateway))) {
            if (others.put(gateway, GatewayServer.millis()) == null) {
                // The new gateway has not heard of this one yet.
                announce();
            }
        }
    }

    private void announce() {
        announceAgain = announcing;
        if (!announcing) {
            announcing = true;
            cluster.send(new AnnounceGateway(new Presence(id, true)), none -> announced(), failure -> announced());
        }
    }

    private void announced() {
        announcing = false;
        if (announceAgain) {
            announce();
        }
    }
}
