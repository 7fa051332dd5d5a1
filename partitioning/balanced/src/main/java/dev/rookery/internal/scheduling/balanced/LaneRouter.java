package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.IndexSets;
import dev.rookery.scheduling.Footprint;
import java.util.Arrays;

/**
 * Sends each task to the lanes of its keys. Two tasks that conflict on a key both go to that key's lane if their
 * routers share a map. Not thread-safe.
 */
final class LaneRouter {
    private final KeyMap[] maps;
    private final IndexSets laneSets;
    private final LaneRoute[] singles;
    private int turn;

    /** Takes one map, or two during a switch. With two maps, a task goes to its keys' lanes under both. */
    LaneRouter(KeyMap... maps) {
        IndexSets sets = new IndexSets(maps[0].workers());
        this.maps = maps;
        this.laneSets = sets;
        this.singles = new LaneRoute[maps[0].workers()];
        Arrays.setAll(singles, lane -> new LaneRoute(sets.only(lane)));
    }

    LaneRoute routeOf(Footprint footprint) {
        int keys = footprint.keyCount();
        if (keys > 0 && maps.length == 1) {
            int lane = maps[0].ownerOf(footprint.key(0));
            int key = 1;
            while (key < keys && maps[0].ownerOf(footprint.key(key)) == lane) {
                key++;
            }
            if (key == keys) {
                return singles[lane];
            }
        }
        if (keys == 0) {
            turn = (turn + 1) % singles.length;
            return footprint.coversEverything() ? new LaneRoute(laneSets.all()) : singles[turn];
        }
        int[] owners = new int[maps.length * keys];
        for (int map = 0, next = 0; map < maps.length; map++) {
            for (int key = 0; key < keys; key++, next++) {
                owners[next] = maps[map].ownerOf(footprint.key(key));
                laneSets.choose(owners[next]);
            }
        }
        int[] lanes = laneSets.takeChosen();
        return lanes.length == 1 ? singles[lanes[0]] : new LaneRoute(lanes, owners);
    }
}
