package dev.rookery.internal.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Renames the parts of a fresh partition so that as much as possible stays at home. */
final class PartRemapping {
    private PartRemapping() {}

    /** Greedy: the part and the home that share most are paired first. */
    static int[] towardHomes(Level level, int[] parts, int count) {
        Map<Long, Long> shared = new HashMap<>();
        for (int v = 0; v < parts.length; v++) {
            int home = level.home(v);
            if (home != Partitioner.UNPLACED) {
                shared.merge((long) parts[v] * count + home, 1 + level.pull(v, home), Long::sum);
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
