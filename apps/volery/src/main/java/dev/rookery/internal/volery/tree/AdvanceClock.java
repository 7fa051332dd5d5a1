package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.WireName;
import dev.rookery.scheduling.Footprint;

/** Brings the shards' clocks up to a zxid, and tells their subscribers, who then know that they have heard all up to there. */
@WireName("Advance")
public record AdvanceClock(long shards, long zxid) implements Command<Void> {
    @Override
    public Footprint footprint() {
        return Footprint.writes(Shards.keys(shards));
    }

    public void run(StateAccess state) {
        new ZxidClock(state, shards, zxid).publish();
    }
}
