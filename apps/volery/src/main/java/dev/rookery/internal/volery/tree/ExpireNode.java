package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.WireName;
import dev.rookery.internal.volery.wire.ZnodePaths;
import dev.rookery.scheduling.Footprint;

/**
 * The timer command that deletes an empty container, or a node whose time to live has run out. Each change that leaves
 * the node {@linkplain Znode#isIdle idle} resets the timer.
 */
@WireName("Sweep")
public record ExpireNode(String path) implements Command<Void> {
    @Override
    public Footprint footprint() {
        return Footprint.writes(Shards.keys(accessed().shards())).and(accessed().ahead());
    }

    @Override
    public boolean runsWhenFull() {
        return true;
    }

    public void run(StateAccess state) {
        ZxidClock clock = new ZxidClock(state, accessed().shards(), 0);
        PendingTxn txn = new PendingTxn(state, clock);
        Znode node = txn.find(path);
        if (node != null && node.isIdle()) {
            txn.delete(path, node);
            txn.commit();
            clock.publish();
        }
    }

    private RequestFootprint accessed() {
        return new RequestFootprint().node(path).node(ZnodePaths.parent(path));
    }
}
