package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.internal.volery.wire.Paths;
import dev.rookery.scheduling.Footprint;

/** The timer of an idle container, or of a node whose time to live runs out. Each change that leaves the node idle sets it anew. */
public record Sweep(String path) implements Command<Void> {
    @Override
    public Footprint footprint() {
        return Footprint.writes(Shards.keys(reach().shards())).and(reach().ahead());
    }

    public void run(State state) {
        Journal journal = new Journal(state, reach().shards(), 0);
        Draft draft = new Draft(state, journal);
        Znode node = draft.find(path);
        if (node != null && node.isIdle()) {
            draft.delete(path, node);
            draft.commit();
            journal.publish();
        }
    }

    private Reach reach() {
        return new Reach().node(path).node(Paths.parent(path));
    }
}
