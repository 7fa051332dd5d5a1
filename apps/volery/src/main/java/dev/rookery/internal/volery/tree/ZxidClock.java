package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.wire.EventType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Assigns the zxids of one command, and records its changes.
 *
 * <p>Zxids are a hybrid logical clock. A new zxid is higher than the clocks of the command's shards, than any zxid that
 * the session has seen, and than the log's time in milliseconds, shifted left. Its low bits name one of the command's
 * shards, whose clock only rises, so no zxid is assigned twice.
 */
final class ZxidClock {
    private static final int BITS_BELOW_MILLIS = 20;

    private final StateAccess state;
    private final int[] shards;
    private final ShardStats[] stats = new ShardStats[Shards.COUNT];
    private final Map<Integer, List<Change>> changes = new HashMap<>();
    private long zxid;
    private int count;
    private boolean followsTime = true;

    ZxidClock(StateAccess state, long shards, long floor) {
        this.state = state;
        this.shards = Shards.in(shards);
        this.zxid = floor;
        for (int shard : this.shards) {
            stats[shard] = ShardStats.of(state, Shards.key(shard));
            zxid = Math.max(zxid, stats[shard].zxid);
        }
    }

    /** For {@link ReservedCalls}. Their partition's time may be ahead of the next call's, and so is left out. */
    static ZxidClock reserved(StateAccess state, long shards, long floor) {
        ZxidClock clock = new ZxidClock(state, shards, floor);
        clock.followsTime = false;
        return clock;
    }

    /** The command's current zxid. */
    long zxid() {
        return zxid;
    }

    /** The zxid for the next write. If the write succeeds, the caller passes it to {@link #advanceTo}. */
    long next() {
        long above = followsTime ? Math.max(zxid, state.nowMillis() << BITS_BELOW_MILLIS) : zxid;
        return (above / Shards.COUNT + 1) * Shards.COUNT + shards[0];
    }

    void advanceTo(long next) {
        zxid = next;
    }

    void record(EventType type, String path, Znode node) {
        int shard = Shards.of(path);
        int growth = type == EventType.CREATED ? 1 : type == EventType.DELETED ? -1 : 0;
        stats[shard].nodes += growth;
        stats[shard].ephemerals += node.owner == 0 ? 0 : growth;
        changes.computeIfAbsent(shard, unused -> new ArrayList<>())
                .add(new Change(zxid, count++, type, path, node.acl));
    }

    /** Advances the clocks of all the command's shards to the current zxid, and emits each shard's changes. */
    void publish() {
        for (int shard : shards) {
            stats[shard].zxid = zxid;
            state.set(Shards.key(shard), "", stats[shard]);
            state.emit(Shards.key(shard), new ShardChanges(zxid, changes.getOrDefault(shard, List.of())));
        }
    }
}
