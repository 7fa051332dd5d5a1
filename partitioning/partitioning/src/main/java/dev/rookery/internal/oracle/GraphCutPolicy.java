package dev.rookery.internal.oracle;

import static java.util.Objects.requireNonNull;

import dev.rookery.PlacementPolicy;
import dev.rookery.Repartitioning;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.Partitioner;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * The default placement policy: Task 4 of Algorithm 2 in Le et al., "DynaStar: Optimized Dynamic Partitioning for
 * Scalable State Machine Replication". Keys are vertices, weighted by their load, and commands are edges between them.
 * Unlike the paper's, this policy starts from the current placement, and validates a plan before adopting it. The
 * validation uses held-out commands, because a plan always fits the sample that it was made from.
 */
final class GraphCutPolicy {
    enum Trigger {
        ROUTINE,
        /** An operator asked for the plan. The sample may be small, so no commands are held out. */
        REQUESTED,
        /**
         * Partitions were added or removed. The imbalance bound is tightened, because a new partition would get nothing
         * while the others are within the bound.
         */
        RESIZED
    }

    /** One command in this many is held out for validation. */
    private static final int HOLD_OUT_EVERY = 5;

    /** A command with more keys is a star around a vertex of its own. */
    private static final int MAX_CLIQUE = 4;

    /** Weights are scaled to integers that add up to about this. */
    private static final double SCALE = 1 << 26;

    /** The smallest saving that justifies a plan, as a share of all commands. */
    private static final double MIN_SAVING = 0.002;

    private static final double MIN_RELIEF = 0.05;

    /**
     * By how many standard deviations of the sample a partition must exceed the bound to count as overloaded. A plan
     * may leave a partition exactly at the bound.
     */
    private static final int OVERLOAD_DEVIATIONS = 4;

    private final PlacementPolicy.Usage usage;
    private final List<Integer> partitions;
    private final Map<String, Integer> vertices = new LinkedHashMap<>();

    private GraphCutPolicy(PlacementPolicy.Usage usage) {
        this.usage = usage;
        this.partitions = usage.partitions();
    }

    static Map<String, Integer> plan(PlacementPolicy.Usage usage, Repartitioning settings, Trigger trigger) {
        List<PlacementPolicy.Use> all = usage.uses();
        IntPredicate heldOut = i -> trigger == Trigger.ROUTINE && i % HOLD_OUT_EVERY == 0;
        List<PlacementPolicy.Use> training = IntStream.range(0, all.size())
                .filter(heldOut.negate())
                .mapToObj(all::get)
                .toList();
        List<PlacementPolicy.Use> validation = trigger == Trigger.ROUTINE
                ? IntStream.range(0, all.size())
                        .filter(heldOut)
                        .mapToObj(all::get)
                        .toList()
                : all;
        if (training.isEmpty() || usage.partitions().size() == 1) {
            return Map.of();
        }
        double imbalance = trigger == Trigger.RESIZED
                ? Math.min(settings.imbalance(), Goal.DEFAULT_IMBALANCE)
                : settings.imbalance();
        Map<String, Integer> moves = new GraphCutPolicy(usage).cut(training, imbalance);
        Score now = Score.of(validation, usage::partitionOf);
        Score then = Score.of(
                validation, key -> moves.containsKey(key) ? requireNonNull(moves.get(key)) : usage.partitionOf(key));
        double saved = now.across() - then.across();
        boolean saves = saved >= settings.minGain() * now.across() && saved >= MIN_SAVING * now.total();
        int partitions = usage.partitions().size();
        double relief = isOverloaded(usage, imbalance, trigger) ? now.busiest() - then.busiest() : 0;
        boolean relieves = trigger == Trigger.RESIZED
                ? relief > 0
                : relief >= MIN_RELIEF * now.busiest() && relief * partitions >= -saved;
        return saves || relieves ? moves : Map.of();
    }

    private static boolean isOverloaded(PlacementPolicy.Usage usage, double imbalance, Trigger trigger) {
        double share = (1 + imbalance) / usage.partitions().size();
        double variance = share
                * usage.uses().stream()
                        .mapToDouble(use -> use.weight() * use.weight())
                        .sum();
        double margin = trigger == Trigger.ROUTINE ? OVERLOAD_DEVIATIONS * Math.sqrt(variance) : 0;
        Score all = Score.of(usage.uses(), usage::partitionOf);
        return all.busiest() > share * all.total() + margin;
    }

    private Map<String, Integer> cut(List<PlacementPolicy.Use> uses, double imbalance) {
        Map<List<String>, Double> weights = new LinkedHashMap<>();
        uses.forEach(use -> weights.merge(use.keys(), use.weight(), Double::sum));
        weights.keySet().forEach(keys -> keys.forEach(key -> vertices.putIfAbsent(key, vertices.size())));
        double unit = SCALE
                / uses.stream()
                        .mapToDouble(use -> use.weight() * Math.sqrt(use.keys().size()))
                        .sum();
        Graph graph = graphOf(weights, unit);
        int[] current = new int[graph.vertices()];
        int[] moveCosts = new int[graph.vertices()];
        Arrays.fill(current, Partitioner.UNPLACED);
        vertices.forEach((key, vertex) -> current[vertex] = partitions.indexOf(usage.partitionOf(key)));
        double usualWeight =
                uses.stream().mapToDouble(PlacementPolicy.Use::weight).average().orElseThrow();
        Arrays.fill(moveCosts, 0, vertices.size(), (int) Math.ceil(unit * usualWeight / 8));
        Partition parts;
        try {
            parts = Partitioner.multilevel()
                    .repartition(graph, new Goal(partitions.size(), imbalance, uses.size()), current, moveCosts);
        } catch (InterruptedException replicaStops) {
            return Map.of();
        }
        Map<String, Integer> moves = new LinkedHashMap<>();
        vertices.entrySet().stream()
                .filter(key -> parts.partOf(key.getValue()) != current[key.getValue()])
                .sorted(Comparator.comparingLong(key -> -graph.weight(key.getValue())))
                .forEach(key -> moves.put(key.getKey(), partitions.get(parts.partOf(key.getValue()))));
        return moves;
    }

    private Graph graphOf(Map<List<String>, Double> weights, double unit) {
        GraphBuilder graph = Graph.builder().addVertices(vertices.size(), 0);
        weights.forEach((keys, weight) -> {
            int[] group = keys.stream()
                    .mapToInt(key -> requireNonNull(vertices.get(key)))
                    .toArray();
            Arrays.stream(group)
                    .forEach(vertex -> graph.addWeight(vertex, (long) Math.ceil(unit * weight / group.length)));
            if (group.length > MAX_CLIQUE) {
                int hub = graph.addVertex(0);
                Arrays.stream(group)
                        .forEach(vertex ->
                                graph.addEdge(hub, vertex, (int) Math.ceil(unit * weight / Math.sqrt(group.length))));
            } else if (group.length > 1) {
                graph.addGroup(group, (int) Math.ceil(unit * weight / (group.length - 1)));
            }
        });
        return graph.build();
    }

    /**
     * The cost of a placement, measured in commands.
     *
     * @param across the multi-partition commands, each counted once for each of its partitions
     * @param busiest the highest load of a partition, where a command's weight is divided among its keys
     */
    private record Score(double total, double across, double busiest) {
        static Score of(List<PlacementPolicy.Use> uses, ToIntFunction<String> partitionOf) {
            double[] loads = new double[SizeLimits.MAX_PARTITIONS];
            double across = 0;
            BitSet touched = new BitSet();
            for (PlacementPolicy.Use use : uses) {
                touched.clear();
                for (String key : use.keys()) {
                    int partition = partitionOf.applyAsInt(key);
                    touched.set(partition);
                    loads[partition] += use.weight() / use.keys().size();
                }
                across += touched.cardinality() > 1 ? use.weight() * touched.cardinality() : 0;
            }
            return new Score(
                    Arrays.stream(loads).sum(),
                    across,
                    Arrays.stream(loads).max().orElseThrow());
        }
    }
}
