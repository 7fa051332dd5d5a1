package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.WireName;
import dev.rookery.scheduling.Footprint;

/**
 * Advances the shards' clocks to a zxid and emits an event, from which subscribers know that they have received every
 * change up to that zxid.
 */
@WireName("Advance")
public record AdvanceClock(long shards, long zxid) implements Command<Void> {
    @Override
    public Footprint footprint() {
        return Footprint.writes(Shards.keys(shards));
    }

    @Override
    public boolean runsWhenFull() {
        return true;
    }

    public void run(StateAccess state) {
        new ZxidClock(state, shards, zxid).publish();
    }
}
