package dev.rookery.internal.simulator;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.Ordering;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioning;
import dev.rookery.Settling;
import dev.rookery.StoreKind;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Everything that determines a run, except the service and its workload.
 *
 * @param capacity how many unfinished commands a replica accepts; a small value exposes bugs that need high load in
 *     production
 * @param users how many commands are open at most
 * @param faultsPerCommand with 0, delays have no outliers either, and clients have the default settings
 */
public record Scenario(
        long seed,
        ClusterConfig config,
        Pace pace,
        int capacity,
        int clients,
        int users,
        int commands,
        double faultsPerCommand) {
    /**
     * How long things take on average.
     *
     * @param logMicros from a proposal until the replicas have it
     * @param commandMicros how long a command keeps its worker
     * @param bufferBytes how much a link takes before it pushes back
     */
    public record Pace(int networkMicros, int logMicros, int commandMicros, int bufferBytes) {}

    private static final String DURABLE = "raft";

    /** Whether replicas keep snapshots through a crash, and reads skip the log. */
    boolean isDurable() {
        return config.engine().equals(DURABLE);
    }

    /** Whether the state outlives a restart of every node in turn, which without disks takes a majority of the others. */
    public boolean allowsReleases() {
        return isDurable() || config.nodes(0).size() > 2;
    }

    /** The settings of the initial nodes, which list no partition that is added later. */
    ClusterConfig firstConfig() {
        return config.toBuilder()
                .nodes(config.nodes().stream()
                        .filter(node -> node.partition() < config.initialPartitions())
                        .toList())
                .build();
    }

    /** Whether clients have the settings that list every partition. */
    boolean clientsKnowAll() {
        return seed % 2 == 0;
    }

    /** In one run of seven, followers hear of each commit so late that a client can get there first. */
    long followerLagMicros() {
        return faultsPerCommand > 0 && seed % 7 == 0 ? 10L * pace.networkMicros() + 4L * pace.commandMicros() : 0;
    }

    boolean isDynamic() {
        return config.placement() == PlacementKind.DYNAMIC;
    }

    /** Whether partitions come and go. */
    boolean resizes() {
        return isDynamic() || config.partitionBound() > config.initialPartitions();
    }

    /** When a cluster that starts with static placement gets its location oracle; 0 if it does not switch. */
    long switchMicros() {
        return isDynamic() && faultsPerCommand > 0 && Math.floorMod(seed, 5) < 2
                ? 50_000 + 20L * pace.logMicros() * Math.floorMod(seed, 11)
                : 0;
    }

    /** The settings of a node that starts at that time. */
    ClusterConfig configOf(Node node, long nowMicros) {
        ClusterConfig own = node.partition() < config.initialPartitions() ? firstConfig() : config;
        return nowMicros >= switchMicros() || node.partition() == Node.ORACLE
                ? own
                : own.toBuilder()
                        .placement(PlacementKind.STATIC)
                        .nodes(own.nodes().stream()
                                .filter(other -> other.partition() != Node.ORACLE)
                                .toList())
                        .build();
    }

    /** Draws a scenario from the seed. A count that is not 0, and whatever {@code change} sets, override the seed. */
    public static Scenario draw(
            long seed, int partitions, int replicas, int commands, Consumer<ClusterConfig.Builder> change) {
        EventQueue dice = new EventQueue(~seed, true);
        int drawnPartitions = dice.oneOf(List.of(1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 7, 8));
        int drawnReplicas = dice.oneOf(List.of(1, 2, 2, 3, 3, 3, 3, drawnPartitions > 3 ? 2 : 5));
        ClusterConfig.Builder config = ClusterConfig.builder()
                .engine("bft-smart")
                .store(Math.floorMod(seed, 3) == 0 ? StoreKind.DISK : StoreKind.MEMORY)
                .scheduler(dice.oneOf(List.of(SchedulerKind.values())))
                .workers(dice.oneOf(List.of(1, 2, 2, 3, 4)))
                .leaderTimeout(Duration.ofMillis(dice.oneOf(List.of(200, 400))))
                .sessionLifetime(Duration.ofSeconds(dice.oneOf(List.of(1, 60))))
                .ordering(
                        dice.oneIn(2)
                                ? Ordering.timestamps()
                                : Ordering.rounds(
                                        Duration.ofMillis(dice.random.nextInt(1, 6)), dice.random.nextInt(1, 4)))
                .settling(dice.oneOf(List.of(Settling.values())))
                .caching(new Caching(
                        dice.oneOf(List.of(Caching.Mode.values())),
                        dice.oneOf(List.of(1, 3, 64)),
                        dice.oneOf(List.of(100, 1 << 18, 1 << 18))));
        if (dice.oneIn(2)) {
            config.engine(DURABLE).snapshotAfterBytes(dice.oneOf(List.of(1 << 10, 4 << 10, 32 << 10)));
        }
        ClusterConfig plain = config.nodes(
                        nodes(partitions == 0 ? drawnPartitions : partitions, replicas == 0 ? drawnReplicas : replicas))
                .build();
        return new Scenario(
                seed,
                withPlacement(plain, new EventQueue(seed ^ 0x5EED, true), change),
                new Pace(
                        dice.oneOf(List.of(50, 300, 2000)),
                        // Over the slowest log, a leader has several batches in flight even under a light load.
                        dice.oneOf(List.of(100, 500, 2000, 10_000)),
                        dice.oneOf(List.of(5, 200, 2000)),
                        dice.oneOf(List.of(200, 1 << 16))),
                dice.oneOf(List.of(8, 16, 256)),
                dice.random.nextInt(1, 5),
                dice.oneIn(6) ? 64 : dice.random.nextInt(2, 17),
                commands,
                dice.oneOf(List.of(0.001, 0.02, 0.05, 0.1, 0.1, 0.1, 0.3, 0.3)));
    }

    /**
     * A busy cluster with no faults, and with the default settings but for what {@code change} sets. The placement is
     * static, so that each key stays where the service's oracle puts it.
     */
    public static Scenario faultless(
            long seed, int partitions, int replicas, int commands, Consumer<ClusterConfig.Builder> change) {
        // The default number of workers depends on the machine.
        ClusterConfig.Builder config = ClusterConfig.builder().engine(DURABLE).workers(4);
        change.accept(config);
        config.placement(PlacementKind.STATIC).nodes(nodes(partitions, replicas));
        return new Scenario(seed, config.build(), new Pace(300, 500, 20, 1 << 16), 1024, 4, 64, commands, 0);
    }

    /** Returns the nodes of a simulated cluster. Their addresses only tell them apart. */
    public static List<Node> nodes(int partitions, int replicas) {
        return nodes(0, partitions, replicas);
    }

    private static List<Node> nodes(int from, int to, int replicas) {
        return IntStream.range(0, (to - from) * replicas)
                .mapToObj(i -> new Node(from + i / replicas, i % replicas, "simulated", 2 * i + 1, 2 * i + 2))
                .toList();
    }

    /**
     * With dynamic placement there are also an oracle, and up to two partitions that may be added. Half of the other runs
     * have one or two, unless the caller asks for static placement: its service may have keys that cannot move.
     */
    private static ClusterConfig withPlacement(
            ClusterConfig plain, EventQueue dice, Consumer<ClusterConfig.Builder> change) {
        ClusterConfig uncached =
                plain.toBuilder().caching(Caching.of(Caching.Mode.OFF)).build();
        ClusterConfig.Builder drawn = (dice.oneIn(3)
                        ? uncached.toBuilder().execution(Execution.BORROW)
                        : plain.toBuilder())
                .placement(dice.oneIn(3) ? PlacementKind.DYNAMIC : PlacementKind.STATIC);
        Repartitioning eager = Repartitioning.defaults()
                .withMinGain(dice.oneOf(List.of(0.0, 0.1)))
                .withPlanAfter(dice.oneOf(List.of(3, 20, 1000)))
                .withPlanEvery(Duration.ofMillis(dice.oneOf(List.of(50, 60_000))))
                .withMoveBytesPerSecond(dice.oneOf(List.of(1 << 20, 16 << 20)));
        ClusterConfig config;
        try {
            change.accept(drawn.repartitioning(eager));
            config = drawn.build();
        } catch (IllegalArgumentException drawnSettingsDoNotGoWithGiven) {
            ClusterConfig.Builder given = uncached.toBuilder().repartitioning(eager);
            change.accept(given);
            config = given.build();
        }
        int replicas = plain.nodes(0).size();
        boolean isDynamic = config.placement() == PlacementKind.DYNAMIC;
        int spare = isDynamic
                ? dice.random.nextInt(3)
                : dice.oneIn(2) && allowsDynamic(uncached, change) ? dice.random.nextInt(1, 3) : 0;
        return config.toBuilder()
                .initialPartitions(plain.partitionBound())
                .nodes(nodes(isDynamic ? Node.ORACLE : 0, plain.partitionBound() + spare, replicas))
                .build();
    }

    private static boolean allowsDynamic(ClusterConfig plain, Consumer<ClusterConfig.Builder> change) {
        ClusterConfig.Builder dynamic = plain.toBuilder().placement(PlacementKind.DYNAMIC);
        try {
            change.accept(dynamic);
            return dynamic.build().placement() == PlacementKind.DYNAMIC;
        } catch (IllegalArgumentException doesNotGoWithGiven) {
            return false;
        }
    }

    @Override
    public String toString() {
        return config.initialPartitions() + " x " + config.nodes(0).size() + " replicas on " + config.engine() + ", "
                + words(config.scheduler())
                + " with " + config.workers() + (config.workers() == 1 ? " worker, " : " workers, ") + config.ordering()
                + ", " + words(config.settling()) + ", " + config.caching() + ", " + words(config.execution()) + ", "
                + words(config.placement()) + " placement, " + words(config.store()) + " store";
    }

    private static String words(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
