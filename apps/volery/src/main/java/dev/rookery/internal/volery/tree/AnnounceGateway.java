package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.scheduling.Footprint;

/**
 * Tells the other gateways that one is running, or is closing. It only emits an event, so a cluster with gateways still
 * counts as empty for a restore.
 */
public record AnnounceGateway(Presence presence) implements Command<Void> {
    public static final String KEY = "gateways";

    /** The event. A gateway's id starts with the time of its start. */
    public record Presence(long gateway, boolean running) {}

    @Override
    public Footprint footprint() {
        return Footprint.writes(KEY);
    }

    @Override
    public boolean runsWhenFull() {
        return true;
    }

    public void run(StateAccess state) {
        state.emit(KEY, presence);
    }
}
