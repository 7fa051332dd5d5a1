package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.scheduling.Footprint;

/** Reads one shard's clock and counts. It has one key, so it skips the log and holds up no other partition. */
public record ReadShardStats(int shard) implements Command<CountNodes.Totals> {
    @Override
    public Footprint footprint() {
        return Footprint.reads(Shards.key(shard));
    }

    public CountNodes.Totals run(StateAccess state) {
        return new CountNodes().step(state, Shards.key(shard));
    }
}
