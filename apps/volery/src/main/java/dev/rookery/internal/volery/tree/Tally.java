package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;

/** A shard's clock and counts. */
public final class Tally extends PRObject {
    /** Every later change in the shard gets a higher one. */
    long zxid;

    long nodes;
    long ephemerals;

    /** A copy, for the caller to change and store. */
    static Tally of(State state, String key) {
        Tally stored = state.get(Tally.class, key, "");
        Tally copy = new Tally();
        if (stored != null) {
            copy.zxid = stored.zxid;
            copy.nodes = stored.nodes;
            copy.ephemerals = stored.ephemerals;
        }
        return copy;
    }
}
