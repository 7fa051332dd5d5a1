package dev.rookery.internal.scheduling.early;

import java.util.BitSet;
import java.util.List;

/**
 * The classes-to-threads mapping of section 4.2 of Burgos et al., which their Algorithm 4 reads. The constructor
 * rejects a mapping that breaks any of the rules R1 to R5. Only the submitter uses the mapping.
 */
public final class ClassMapping {
    /** A class's mode and workers. The set must not be modified. */
    public record ClassAssignment(boolean sequential, BitSet workers) {}

    /** For each class, the sets of workers that take its requests round-robin. */
    private final int[][][] workerSets;

    private final int[] turns;

    /**
     * Takes an assignment for each class, and throws {@link IllegalArgumentException} naming a rule that they break.
     */
    public ClassMapping(ClassConflicts classes, List<ClassAssignment> assignments, int workers) {
        for (int id = 0; id < classes.size(); id++) {
            checkAlone(classes, id, assignments.get(id), workers);
        }
        for (int id = 0; id < classes.size(); id++) {
            for (int conflicting : classes.conflictsOf(id).toArray()) {
                checkPair(
                        classes.name(id), assignments.get(id), classes.name(conflicting), assignments.get(conflicting));
            }
        }
        workerSets = assignments.stream().map(ClassMapping::workerSetsOf).toArray(int[][][]::new);
        turns = new int[workerSets.length];
    }

    public static ClassMapping computed(ClassConflicts classes, int workers) {
        return new ClassMapping(classes, MappingPlanner.plan(classes, workers), workers);
    }

    /** Algorithm 4: all the workers of a sequential class, or the next worker, round-robin, of a concurrent class. */
    public int[] workersFor(int id) {
        int[][] choices = workerSets[id];
        int turn = turns[id];
        turns[id] = turn + 1 == choices.length ? 0 : turn + 1;
        return choices[turn];
    }

    private static int[][] workerSetsOf(ClassAssignment assignment) {
        return assignment.sequential()
                ? new int[][] {assignment.workers().stream().toArray()}
                : assignment.workers().stream().mapToObj(id -> new int[] {id}).toArray(int[][]::new);
    }

    private static void checkAlone(ClassConflicts classes, int id, ClassAssignment assignment, int workers) {
        String name = classes.name(id);
        if (assignment.workers().isEmpty()) {
            throw broken("R1", "class " + name + " has no worker; give it at least one");
        }
        if (assignment.workers().length() > workers) {
            int highest = assignment.workers().length() - 1;
            throw broken("R1", "class " + name + " has worker " + highest + "; use workers 0 to " + (workers - 1));
        }
        if (classes.between(id, id) && !assignment.sequential()) {
            throw broken("R2", "class " + name + " conflicts with itself; make it sequential");
        }
    }

    /** Called for both orders of a pair. */
    private static void checkPair(String name, ClassAssignment one, String otherName, ClassAssignment other) {
        String pair = "classes " + name + " and " + otherName + " conflict";
        if (!one.sequential() && !other.sequential()) {
            throw broken("R3", pair + "; make at least one of them sequential");
        }
        if (!other.sequential()) {
            BitSet missing = (BitSet) other.workers().clone();
            missing.andNot(one.workers());
            if (!missing.isEmpty()) {
                throw broken("R4", pair + ", and the second is concurrent; give the first its workers " + missing);
            }
        } else if (one.sequential() && !one.workers().intersects(other.workers())) {
            throw broken("R5", pair + "; give them a worker in common");
        }
    }

    private static IllegalArgumentException broken(String rule, String problem) {
        return new IllegalArgumentException("the mapping breaks rule " + rule + ": " + problem);
    }
}
