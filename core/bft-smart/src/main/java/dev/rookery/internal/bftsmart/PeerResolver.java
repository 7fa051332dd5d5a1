package dev.rookery.internal.bftsmart;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where to dial each peer. Names are looked up on the side, since a slow name server must not stop the heartbeats. */
final class PeerResolver {
    private final List<InetSocketAddress> members;
    private final Map<Integer, CompletableFuture<InetSocketAddress>> lookups = new HashMap<>();

    PeerResolver(List<InetSocketAddress> members) {
        this.members = members;
    }

    /** May block, and may return an address that is still unresolved. */
    static InetSocketAddress resolve(InetSocketAddress address) {
        return address.isUnresolved() ? new InetSocketAddress(address.getHostString(), address.getPort()) : address;
    }

    /** Null while a lookup runs. Each result is handed out once, so a name that has moved is followed. */
    @Nullable
    InetSocketAddress next(int peer) {
        InetSocketAddress address = members.get(peer);
        if (!address.isUnresolved()) {
            return address;
        }
        CompletableFuture<InetSocketAddress> lookup = lookups.computeIfAbsent(
                peer, unused -> CompletableFuture.supplyAsync(() -> resolve(address), PeerResolver::inBackground));
        return lookup.isDone() && lookups.remove(peer, lookup) ? lookup.join() : null;
    }

    /** A lookup cannot be interrupted, so it may outlast the engine, but does not keep the process alive. */
    private static void inBackground(Runnable lookup) {
        Thread thread = new Thread(lookup, "rookery-bft-smart-lookup");
        thread.setDaemon(true);
        thread.start();
    }
}
