package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.Partitioner;
import dev.rookery.internal.scheduling.BackgroundTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The partitioner of Algorithm 3 in Luiz and Mendizabal, "Lightweight Asynchronous Repartitioning for Local State
 * Partitioned Systems": computes a map from a copy of the window. A key's weight is its number of accesses, and keys
 * that a task uses together are joined by edges. The graph cut starts from the current map, so that few keys move.
 */
final class KeyMapPlanner extends BackgroundTask {
    /** A key that was used only once is no likelier to be used again than any other, so its hash decides its worker. */
    private static final int MIN_ACCESSES = 2;
    /**
     * Only the busiest keys are placed: one key for this many accesses. The others would add much work and little gain.
     */
    private static final int ACCESSES_PER_PLACED_KEY = 16;
    /** This many keys may be placed however few accesses the window has. */
    private static final int FEW_KEYS = 256;
    /** A key moves only if that takes more than one edge out of the cut. */
    private static final int MOVE_COST = 1;

    /** Bounds the graph at about 100 MB, however large the window is. */
    private static final int MAX_JOINED_KEYS = 500_000;

    private record PlanRequest(List<TaskSample> window, KeyMap current) {}

    private final Partitioner partitioner = Partitioner.multilevel();
    private final AtomicReference<@Nullable KeyMap> plan = new AtomicReference<>();
    private volatile @Nullable PlanRequest planRequest;
    private long seed;

    KeyMapPlanner() {
        super("planner");
    }

    /** Asks for a plan. Only the tracker calls this, and it takes each plan before it asks for the next. */
    void request(List<TaskSample> window, KeyMap current) {
        planRequest = new PlanRequest(window, current);
        wake();
    }

    Optional<KeyMap> takePlan() {
        return Optional.ofNullable(plan.getAndSet(null));
    }

    @Override
    protected boolean hasWork() {
        return planRequest != null;
    }

    @Override
    protected boolean step() {
        PlanRequest taken = planRequest;
        if (taken == null) {
            return false;
        }
        List<int[]> tasks = new ArrayList<>();
        taken.window().forEach(sample -> sample.forEachTask(tasks::add));
        try {
            KeyMap made = plan(tasks, taken.current());
            planRequest = null;
            plan.set(made);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
        return true;
    }

    /** Takes each task as the hash codes of its keys. */
    private KeyMap plan(List<int[]> tasks, KeyMap current) throws InterruptedException {
        long[] usages = busiest(sortedAccesses(tasks));
        GraphBuilder graph = Graph.builder();
        int[] hashCodes = new int[usages.length];
        for (int vertex = 0; vertex < usages.length; vertex++) {
            hashCodes[vertex] = (int) (usages[vertex] >> Integer.SIZE);
            int accesses = (int) usages[vertex];
            graph.addVertex(accesses);
        }
        long joined = 0;
        for (int[] task : tasks) {
            joined += task.length > 1 ? task.length : 0;
        }
        for (int i = 0; i < tasks.size(); i += 1 + (int) (joined / MAX_JOINED_KEYS)) {
            if (tasks.get(i).length > 1) {
                graph.addGroup(verticesOf(tasks.get(i), hashCodes), 1);
            }
        }

        int[] parts = Arrays.stream(hashCodes).map(current::ownerOfHash).toArray();
        int[] moveCosts = new int[parts.length];
        Arrays.fill(moveCosts, MOVE_COST);
        Goal goal = new Goal(current.workers(), Goal.DEFAULT_IMBALANCE, seed++);
        Partition cut = partitioner.repartition(graph.build(), goal, parts, moveCosts);
        return new KeyMap(current.workers(), hashCodes, cut.toArray());
    }

    private static int[] sortedAccesses(List<int[]> tasks) {
        int[] accesses = new int[tasks.stream().mapToInt(task -> task.length).sum()];
        int count = 0;
        for (int[] task : tasks) {
            System.arraycopy(task, 0, accesses, count, task.length);
            count += task.length;
        }
        Arrays.sort(accesses);
        return accesses;
    }

    /** The keys to place, in ascending order: a hash code in the high half, and its accesses in the low half. */
    private static long[] busiest(int[] accesses) {
        long[] usages = new long[accesses.length / MIN_ACCESSES];
        int count = 0;
        for (int from = 0, to = 0; from < accesses.length; from = to) {
            while (to < accesses.length && accesses[to] == accesses[from]) {
                to++;
            }
            if (to - from >= MIN_ACCESSES) {
                // The halves are swapped for now, to sort by accesses.
                usages[count++] = ((long) (to - from) << Integer.SIZE) | Integer.toUnsignedLong(accesses[from]);
            }
        }
        Arrays.sort(usages, 0, count);
        int placed = Math.min(count, Math.max(FEW_KEYS, accesses.length / ACCESSES_PER_PLACED_KEY));
        return Arrays.stream(usages, count - placed, count)
                .map(usage -> Long.rotateLeft(usage, Integer.SIZE))
                .sorted()
                .toArray();
    }

    /** Leaves out the keys that are not placed. Keys with one hash code are one vertex. */
    private static int[] verticesOf(int[] task, int[] hashCodes) {
        int[] vertices = new int[task.length];
        int count = 0;
        for (int hashCode : task) {
            int vertex = Arrays.binarySearch(hashCodes, hashCode);
            if (vertex >= 0) {
                vertices[count++] = vertex;
            }
        }
        return Arrays.copyOf(vertices, count);
    }
}
