package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.RequestFootprint;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.ArrayList;
import java.util.List;

/** Chooses the calls of a connection's next {@link CallBatch}, and the shards that it must reach. */
final class BatchBuilder {
    static final int MAX_BATCH_CALLS = 256;
    static final int MAX_BATCH_BYTES = 256 << 10;

    private final GatewayServer server;
    private final SessionLease lease;
    private final Watches watches;
    private final List<AuthInfo> identities;

    BatchBuilder(GatewayServer server, SessionLease lease, Watches watches, List<AuthInfo> identities) {
        this.server = server;
        this.lease = lease;
        this.watches = watches;
        this.identities = identities;
    }

    /**
     * Returns the first calls that need no partition beyond those of the very first, and adds them to the footprint.
     * Their watches are then expected. The list is empty if the first call's watches exceed the limit.
     */
    List<PendingCall> choose(PendingCalls queue, RequestFootprint footprint) {
        List<PendingCall> calls = new ArrayList<>();
        long within = server.locality.colocatedWith(
                shardsOf(new RequestFootprint().add(queue.first().request())));
        long bytes = 0;
        for (PendingCall next : queue) {
            bytes += next.call().body().length;
            boolean full = !queue.mayBatch() || calls.size() == MAX_BATCH_CALLS || bytes > MAX_BATCH_BYTES;
            if (!calls.isEmpty() && (full || !fits(next.request(), within))) {
                break;
            }
            if (!next.request().watches().isEmpty()
                    && !watches.expect(next.request().watches())) {
                break;
            }
            calls.add(next);
            footprint.add(next.request());
        }
        return calls;
    }

    /** Returns the batch of the chosen calls, and notes in {@code next} the shards that it watches and writes. */
    CallBatch build(InFlightCommand next, List<PendingCall> calls, RequestFootprint footprint, long floor) {
        next.watched = footprint.watched();
        long shards = shardsOf(footprint);
        long watched = watches.shards() | next.watched;
        // A read of a watched shard must be as of the reply's zxid. So the command advances that shard's clock, unless
        // the clock is known to be the highest.
        boolean readOnly = !footprint.writes()
                && ((shards & watched) == 0
                        || (Long.bitCount(shards) == 1 && server.feed.receivedThrough(shards) >= floor));
        if (!readOnly) {
            // Include the watched shards of the same partitions, which would otherwise need an AdvanceClock afterwards.
            next.written = shards | (watched & server.locality.colocatedWith(shards));
        }
        return new CallBatch(
                lease.session,
                readOnly ? 0 : lease.epoch,
                List.copyOf(identities),
                shards | next.written,
                readOnly ? floor : Math.max(floor, server.zxid()),
                server.locality.maySpanPartitions(shards),
                calls.stream().map(PendingCall::call).toList());
    }

    /** Returns the batch of the share's calls that run in the series' head. */
    CallBatch buildForHead(SeriesShare share, long floor) {
        RequestFootprint footprint = new RequestFootprint();
        share.inHead().forEach(call -> footprint.add(call.request()));
        return new CallBatch(
                lease.session,
                lease.epoch,
                List.copyOf(identities),
                share.inHead().isEmpty() ? 0 : shardsOf(footprint),
                Math.max(floor, server.zxid()),
                true,
                share.inHead().stream().map(PendingCall::call).toList());
    }

    private boolean fits(ZooKeeperRequest request, long within) {
        return !(request instanceof ZooKeeperRequest.Local || request instanceof ZooKeeperRequest.CountDescendants)
                && (within == Shards.ALL || (shardsOf(new RequestFootprint().add(request)) & ~within) == 0);
    }

    private long shardsOf(RequestFootprint footprint) {
        return footprint.shards(lease.session) | (footprint.isBarrier() ? watches.shards() : 0);
    }
}
