package dev.rookery.internal.scheduling.balanced;

import dev.rookery.scheduling.Footprint;
import java.util.function.IntPredicate;

/** The lanes that a task goes to. The arrays must not be modified. */
final class LaneRoute {
    /** The distinct lanes in all of which the task must be ready before it runs. */
    final int[] lanes;
    /**
     * The lane of each key under the first map, followed by the same under the second map, if any. Unused if there is
     * one lane.
     */
    private final int[] owners;

    LaneRoute(int[] lanes, int... owners) {
        this.lanes = lanes;
        this.owners = owners;
    }

    /** Accepts the indexes of the keys that this lane orders. */
    IntPredicate keysOf(int lane, Footprint footprint) {
        int lastMap = owners.length - footprint.keyCount();
        return key -> lanes.length == 1 || owners[key] == lane || owners[lastMap + key] == lane;
    }
}
