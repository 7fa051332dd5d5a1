package dev.rookery.internal.scheduling.early;

import dev.rookery.internal.scheduling.early.ClassMapping.ClassAssignment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds a classes-to-threads mapping that follows the rules R1 to R5. The best mapping depends on the workload (section
 * 4.2 of Burgos et al.). This greedy heuristic gives concurrent classes many workers and sequential classes few, and
 * keeps unrelated classes on different workers.
 */
final class MappingPlanner {
    private final ClassConflicts classes;
    private final int workers;
    private final boolean[] sequential;
    private final BitSet[] assigned;
    /** How many classes each worker has. */
    private final int[] load;

    private MappingPlanner(ClassConflicts classes, int workers) {
        this.classes = classes;
        this.workers = workers;
        this.sequential = new boolean[classes.size()];
        this.assigned = new BitSet[classes.size()];
        this.load = new int[workers];
        Arrays.setAll(assigned, id -> new BitSet());
    }

    static List<ClassAssignment> plan(ClassConflicts classes, int workers) {
        return new MappingPlanner(classes, workers).plan();
    }

    private List<ClassAssignment> plan() {
        // Classes with few conflicts choose first, and classes with many conflicts fit around them.
        int[] order = IntStream.range(0, classes.size())
                .boxed()
                .sorted(Comparator.comparingLong(id -> classes.conflictsOf(id).count()))
                .mapToInt(Integer::intValue)
                .toArray();
        Arrays.fill(sequential, true);
        for (int id : order) {
            sequential[id] = !mayBeConcurrent(id);
        }
        assignConcurrent(Arrays.stream(order).filter(id -> !sequential[id]).toArray());
        Arrays.stream(order).filter(id -> sequential[id]).forEach(this::assignSequential);
        return IntStream.range(0, classes.size())
                .mapToObj(id -> new ClassAssignment(sequential[id], assigned[id]))
                .toList();
    }

    /**
     * Checks R2 and R3. Also, R4 would put all classes that conflict with this class on its workers, which loses
     * parallelism unless they conflict with each other anyway.
     */
    private boolean mayBeConcurrent(int id) {
        return !classes.between(id, id)
                && classes.conflictsOf(id).allMatch(conflicting -> sequential[conflicting])
                && classes.conflictsOf(id)
                        .allMatch(one ->
                                classes.conflictsOf(id).allMatch(other -> one == other || classes.between(one, other)));
    }

    /**
     * A class without conflicts gets every worker. The other classes divide the workers among them, since R4 puts their
     * conflicting classes on the same workers.
     */
    private void assignConcurrent(int[] concurrent) {
        int groups = (int) Math.min(
                workers, Arrays.stream(concurrent).filter(this::hasConflicts).count());
        int group = 0;
        for (int id : concurrent) {
            if (hasConflicts(id)) {
                for (int worker = group++ % groups; worker < workers; worker += groups) {
                    assign(id, worker);
                }
            } else {
                assigned[id].set(0, workers);
            }
        }
    }

    /**
     * Satisfies R4, R5 and R1. A conflicting sequential class that has no workers yet satisfies R5 when it is assigned.
     */
    private void assignSequential(int id) {
        classes.conflictsOf(id)
                .filter(conflicting -> !sequential[conflicting])
                .flatMap(conflicting -> assigned[conflicting].stream())
                .forEach(worker -> assign(id, worker));
        for (int conflicting : classes.conflictsOf(id).toArray()) {
            if (!assigned[conflicting].isEmpty() && !assigned[conflicting].intersects(assigned[id])) {
                assign(id, leastLoaded(assigned[conflicting].stream()));
            }
        }
        if (assigned[id].isEmpty()) {
            assign(id, leastLoaded(IntStream.range(0, workers)));
        }
    }

    private boolean hasConflicts(int id) {
        return classes.conflictsOf(id).findAny().isPresent();
    }

    private int leastLoaded(IntStream candidates) {
        return candidates
                .reduce((best, next) -> load[next] < load[best] ? next : best)
                .orElseThrow();
    }

    private void assign(int id, int worker) {
        if (!assigned[id].get(worker)) {
            assigned[id].set(worker);
            load[worker]++;
        }
    }
}
