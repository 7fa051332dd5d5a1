package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.Partitioner;
import dev.rookery.internal.scheduling.BackgroundTask;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    private static final int NO_VERTEX = -1;

    private record PlanRequest(List<TaskSample> window, KeyMap current) {}

    private static final class Usage {
        final String key;
        int accesses;

        int vertex = NO_VERTEX;

        Usage(String key) {
            this.key = key;
        }
    }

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
        List<Footprint> tasks = taken.window().stream()
                .flatMap(sample -> sample.footprints.stream())
                .toList();
        try {
            KeyMap made = plan(tasks, taken.current());
            planRequest = null;
            plan.set(made);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
        return true;
    }

    private KeyMap plan(List<Footprint> tasks, KeyMap current) throws InterruptedException {
        Map<String, Usage> usages = new LinkedHashMap<>();
        List<Usage[]> groups = new ArrayList<>(tasks.size());
        tasks.forEach(footprint -> groups.add(count(footprint, usages)));

        List<String> vertices = new ArrayList<>();
        GraphBuilder graph = Graph.builder();
        for (Usage usage : busiest(usages.values())) {
            usage.vertex = graph.addVertex(usage.accesses);
            vertices.add(usage.key);
        }
        long joined = groups.stream()
                .mapToLong(group -> group.length > 1 ? group.length : 0)
                .sum();
        for (int i = 0; i < groups.size(); i += 1 + (int) (joined / MAX_JOINED_KEYS)) {
            if (groups.get(i).length > 1) {
                graph.addGroup(verticesOf(groups.get(i)), 1);
            }
        }

        Partition cut = cut(graph.build(), vertices, current);
        Map<String, Integer> owners = new HashMap<>();
        for (int vertex = 0; vertex < vertices.size(); vertex++) {
            owners.put(vertices.get(vertex), cut.partOf(vertex));
        }
        return new KeyMap(current.workers(), owners);
    }

    private Partition cut(Graph graph, List<String> keys, KeyMap current) throws InterruptedException {
        int[] parts = keys.stream().mapToInt(current::ownerOf).toArray();

        int[] moveCosts = new int[parts.length];
        Arrays.fill(moveCosts, MOVE_COST);
        return partitioner.repartition(
                graph, new Goal(current.workers(), Goal.DEFAULT_IMBALANCE, seed++), parts, moveCosts);
    }

    private static Usage[] count(Footprint footprint, Map<String, Usage> usages) {
        Usage[] group = new Usage[footprint.keyCount()];
        for (int i = 0; i < group.length; i++) {
            group[i] = usages.computeIfAbsent(footprint.key(i), Usage::new);
            group[i].accesses++;
        }
        return group;
    }

    private static List<Usage> busiest(Collection<Usage> usages) {
        long accesses = usages.stream().mapToLong(usage -> usage.accesses).sum();
        return usages.stream()
                .filter(usage -> usage.accesses >= MIN_ACCESSES)
                .sorted(Comparator.comparingInt(usage -> -usage.accesses))
                .limit(Math.max(FEW_KEYS, accesses / ACCESSES_PER_PLACED_KEY))
                .toList();
    }

    private static int[] verticesOf(Usage[] group) {
        int[] vertices = new int[group.length];
        int count = 0;
        for (Usage usage : group) {
            if (usage.vertex != NO_VERTEX) {
                vertices[count++] = usage.vertex;
            }
        }
        return Arrays.copyOf(vertices, count);
    }
}
