package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.scheduling.Footprint;

/** Brings the shards' clocks up to a zxid, and tells their subscribers, who then know that they have heard all up to there. */
public record Advance(long shards, long zxid) implements Command<Void> {
    @Override
    public Footprint footprint() {
        return Footprint.writes(Shards.keys(shards));
    }

    public void run(State state) {
        new Journal(state, shards, zxid).publish();
    }
}
