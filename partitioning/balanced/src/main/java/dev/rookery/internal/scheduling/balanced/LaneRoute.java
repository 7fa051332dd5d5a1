package dev.rookery.internal.scheduling.balanced;

import dev.rookery.scheduling.Footprint;
import java.util.function.IntPredicate;

/** Where a task goes. Nobody changes the arrays. */
final class LaneRoute {
    /** The distinct lanes that must all let it pass. */
    final int[] party;
    /** The lane of each key under one map, and then under the next, if any. Unused if there is one lane. */
    private final int[] owners;

    LaneRoute(int[] party, int... owners) {
        this.party = party;
        this.owners = owners;
    }

    /** Accepts the indexes of the keys that a lane of the party keeps in order. */
    IntPredicate keysOf(int lane, Footprint footprint) {
        int lastMap = owners.length - footprint.keyCount();
        return key -> party.length == 1 || owners[key] == lane || owners[lastMap + key] == lane;
    }
}
