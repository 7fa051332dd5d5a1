package dev.rookery.internal.volery.tree;

import dev.rookery.Independent;
import dev.rookery.scheduling.Footprint;
import java.util.SortedMap;

/** Sums up the shards' tallies. */
public record Census() implements Independent<Census.Totals, Census.Totals> {
    /** No client has seen a higher zxid. */
    public record Totals(long zxid, long nodes, long ephemerals) {}

    @Override
    public Footprint footprint() {
        return Footprint.reads(Shards.keys(Shards.ALL));
    }

    public Totals step(State state, String key) {
        Tally tally = Tally.of(state, key);
        return new Totals(tally.zxid, tally.nodes, tally.ephemerals);
    }

    @Override
    public Totals combine(SortedMap<String, Totals> parts) {
        return parts.values().stream()
                .reduce(
                        new Totals(0, Tree.BUILT_IN.size(), 0),
                        (a, b) -> new Totals(Math.max(a.zxid, b.zxid), a.nodes + b.nodes, a.ephemerals + b.ephemerals));
    }
}
