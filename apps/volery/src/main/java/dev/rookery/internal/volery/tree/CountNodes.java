package dev.rookery.internal.volery.tree;

import dev.rookery.Independent;
import dev.rookery.WireName;
import dev.rookery.scheduling.Footprint;
import java.util.Collection;
import java.util.SortedMap;

/** Sums the {@link ShardStats} of all shards. */
@WireName("Census")
public record CountNodes() implements Independent<CountNodes.Totals, CountNodes.Totals> {
    /** The cluster's totals. No client has seen a zxid higher than {@code zxid}. */
    public record Totals(long zxid, long nodes, long ephemerals) {
        /** The totals of a cluster whose shards have these. */
        public static Totals of(Collection<Totals> shards) {
            return shards.stream()
                    .reduce(
                            new Totals(0, Tree.BUILT_IN.size(), 0),
                            (a, b) -> new Totals(
                                    Math.max(a.zxid, b.zxid), a.nodes + b.nodes, a.ephemerals + b.ephemerals));
        }
    }

    @Override
    public Footprint footprint() {
        return Footprint.reads(Shards.keys(Shards.ALL));
    }

    public Totals step(StateAccess state, String key) {
        ShardStats stats = ShardStats.of(state, key);
        return new Totals(stats.zxid, stats.nodes, stats.ephemerals);
    }

    @Override
    public Totals combine(SortedMap<String, Totals> parts) {
        return Totals.of(parts.values());
    }
}
