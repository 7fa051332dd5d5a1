package dev.rookery.volery;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.volery.tree.AdvanceClock;
import dev.rookery.internal.volery.tree.AnnounceGateway;
import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.ChildListing;
import dev.rookery.internal.volery.tree.CountDescendants;
import dev.rookery.internal.volery.tree.CountNodes;
import dev.rookery.internal.volery.tree.ExpireNode;
import dev.rookery.internal.volery.tree.IndexEntry;
import dev.rookery.internal.volery.tree.LargeData;
import dev.rookery.internal.volery.tree.MeasureShard;
import dev.rookery.internal.volery.tree.ReadShardStats;
import dev.rookery.internal.volery.tree.Reservation;
import dev.rookery.internal.volery.tree.ReserveZxids;
import dev.rookery.internal.volery.tree.ReservedCalls;
import dev.rookery.internal.volery.tree.SessionCommands;
import dev.rookery.internal.volery.tree.SessionEpoch;
import dev.rookery.internal.volery.tree.ShardChanges;
import dev.rookery.internal.volery.tree.ShardStats;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.tree.StateAccess;
import dev.rookery.internal.volery.tree.Znode;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * ZooKeeper's tree and sessions as a partitioned service, after Volery in Bezerra, Pedone and van Renesse's Scalable
 * State Machine Replication. Clients reach it through a {@link Gateway}.
 *
 * <p>In the paper, every create and delete goes to all partitions. Here they go only to the partitions of the node, its
 * parent and, for an ephemeral node, its session.
 */
public final class Volery extends StateMachine {
    /** The {@linkplain ClusterConfig#maxCommandBytes limit on commands} that leaves room for ZooKeeper's largest request. */
    public static final int MAX_COMMAND_BYTES = 2 << 20;

    public Volery() {
        List.of(Znode.class, LargeData.class, IndexEntry.class, ShardStats.class, SessionEpoch.class, Reservation.class)
                .forEach(this::stores);
        emits(ShardChanges.class);
        emits(AnnounceGateway.Presence.class);

        StateAccess state = new Access();
        on(CallBatch.class, batch -> batch.run(state));
        on(ReserveZxids.class, reserve -> reserve.run(state));
        on(ReservedCalls.class, call -> call.run(state));
        onVoid(AdvanceClock.class, advance -> advance.run(state));
        onVoid(ExpireNode.class, expire -> expire.run(state));
        onEachKey(CountNodes.class, (count, key) -> count.step(state, key));
        onEachKey(CountDescendants.class, (descendants, key) -> descendants.step(state, key));

        on(ChildListing.CopyChildren.class, copy -> copy.run(state));
        on(ChildListing.ReadListing.class, page -> page.run(state));
        onVoid(ChildListing.DropListing.class, drop -> drop.run(state));

        on(ReadShardStats.class, stats -> stats.run(state));
        on(MeasureShard.class, measure -> measure.run(state));
        onVoid(AnnounceGateway.class, announce -> announce.run(state));

        on(SessionCommands.Attach.class, attach -> attach.run(state));
        on(SessionCommands.Renew.class, renew -> renew.run(state));
        onVoid(SessionCommands.MarkSuspect.class, suspect -> suspect.run(state));
        on(SessionCommands.End.class, end -> end.run(state));
    }

    @Override
    public PartitioningOracle oracle() {
        return new Shards();
    }

    /** Exposes this service's protected methods to the classes that implement its commands. */
    private final class Access implements StateAccess {
        @Override
        public <T extends PRObject> @Nullable T get(Class<T> type, String key, String name) {
            return read(type, key, name);
        }

        @Override
        public void set(String key, String name, @Nullable PRObject object) {
            if (object == null) {
                delete(key, name);
            } else {
                put(key, name, object);
            }
        }

        @Override
        public <T extends PRObject> SortedMap<String, T> scan(
                Class<T> type, String key, String from, String to, int limit) {
            return Volery.this.scan(type, key, from, to, limit);
        }

        @Override
        public void need(Footprint more) {
            Volery.this.need(more);
        }

        @Override
        public void emit(String key, Object event) {
            Volery.this.emit(key, event);
        }

        @Override
        public void schedule(String key, String timer, long dueMillis, Command<?> command) {
            Volery.this.setTimer(key, timer, Instant.ofEpochMilli(dueMillis), command);
        }

        @Override
        public void cancel(String key, String timer) {
            Volery.this.cancelTimer(key, timer);
        }

        @Override
        public long nowMillis() {
            return now().toEpochMilli();
        }
    }
}
