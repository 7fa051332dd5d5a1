package dev.rookery.internal.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Renumbers the parts of a new partition so that as many vertices as possible keep their current part. */
final class PartRemapping {
    private PartRemapping() {}

    /** Greedy: the new part and the current part with the largest overlap are paired first. */
    static int[] towardHomes(Level level, int[] parts, int count) {
        Map<Long, Long> shared = new HashMap<>();
        for (int v = 0; v < parts.length; v++) {
            int home = level.home(v);
            if (home != Partitioner.UNPLACED) {
                shared.merge((long) parts[v] * count + home, 1 + level.homeAffinity(v, home), Long::sum);
            }
        }
        List<Map.Entry<Long, Long>> pairs = new ArrayList<>(shared.entrySet());
        pairs.sort(Map.Entry.<Long, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()));
        int[] names = new int[count];
        Arrays.fill(names, -1);
        BitSet taken = new BitSet(count);
        for (Map.Entry<Long, Long> pair : pairs) {
            int part = (int) (pair.getKey() / count);
            int home = (int) (pair.getKey() % count);
            if (names[part] < 0 && !taken.get(home)) {
                names[part] = home;
                taken.set(home);
            }
        }
        for (int part = 0, free = 0; part < count; part++) {
            if (names[part] < 0) {
                names[part] = taken.nextClearBit(free);
                free = names[part] + 1;
            }
        }
        return Arrays.stream(parts).map(part -> names[part]).toArray();
    }
}
