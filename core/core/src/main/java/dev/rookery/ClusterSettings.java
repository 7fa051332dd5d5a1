package dev.rookery;

import static dev.rookery.internal.config.SettingRanges.require;

import dev.rookery.scheduling.SchedulerKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that a {@link ClusterConfig.Builder} has been given, and their defaults. A config has its own copy. */
final class ClusterSettings {
    /** Workload hints and placement changes are commands too, and must fit the limit. */
    private static final int MIN_DYNAMIC_COMMAND_BYTES = 256 << 10;

    String name = "rookery";

    @Nullable
    String app;

    @Nullable
    String engine;

    boolean inMemoryByDefault;
    Faults faults = Faults.CRASH;
    SchedulerKind scheduler = SchedulerKind.AUTO;
    /** Zero for the scheduler's default. */
    int workers;

    int maxCommandBytes = 1 << 20;
    Duration sessionLifetime = Duration.ofMinutes(1);
    Duration leaderTimeout = Duration.ofSeconds(2);
    Ordering ordering = Ordering.timestamps();
    Settling settling = Settling.DELAYED_REPLY;
    Caching caching = Caching.of(Caching.Mode.OFF);

    @Nullable
    Path dataDirectory;

    long snapshotAfterBytes = 64 << 20;
    /** Zero for the default. */
    long storeLimitBytes;

    StoreKind store = StoreKind.MEMORY;
    /** Zero for a share of the heap. */
    long storeCacheBytes;

    Execution execution = Execution.EXCHANGE;
    PlacementKind placement = PlacementKind.STATIC;
    Repartitioning repartitioning = Repartitioning.defaults();

    @Nullable
    Path tls;

    @Nullable
    String identity;

    boolean allowPlaintext;
    /** Zero unless it was given. */
    int initialPartitions;

    /** The initial partitions of the dynamic cluster that these settings were copied from, or zero. */
    int countedPartitions;

    List<Node> nodes = List.of();

    ClusterSettings copy() {
        ClusterSettings copy = new ClusterSettings();
        copy.name = name;
        copy.app = app;
        copy.engine = engine;
        copy.inMemoryByDefault = inMemoryByDefault;
        copy.faults = faults;
        copy.scheduler = scheduler;
        copy.workers = workers;
        copy.maxCommandBytes = maxCommandBytes;
        copy.sessionLifetime = sessionLifetime;
        copy.leaderTimeout = leaderTimeout;
        copy.ordering = ordering;
        copy.settling = settling;
        copy.caching = caching;
        copy.dataDirectory = dataDirectory;
        copy.snapshotAfterBytes = snapshotAfterBytes;
        copy.storeLimitBytes = storeLimitBytes;
        copy.store = store;
        copy.storeCacheBytes = storeCacheBytes;
        copy.execution = execution;
        copy.placement = placement;
        copy.repartitioning = repartitioning;
        copy.tls = tls;
        copy.identity = identity;
        copy.allowPlaintext = allowPlaintext;
        copy.initialPartitions = initialPartitions;
        copy.countedPartitions = countedPartitions;
        copy.nodes = nodes;
        return copy;
    }

    /** Refuses settings that are each in range but do not go together. */
    void checkCombination() {
        require(
                placement == PlacementKind.DYNAMIC || nodes.stream().noneMatch(node -> node.partition() == Node.ORACLE),
                "A cluster with static placement has no location oracle; remove its nodes, or make the placement dynamic.");
        require(
                placement == PlacementKind.STATIC || maxCommandBytes >= MIN_DYNAMIC_COMMAND_BYTES,
                "Dynamic placement needs a limit of 256 KiB or more on a command's size.");
        require(
                execution == Execution.EXCHANGE || caching.mode() == Caching.Mode.OFF,
                "Borrowed objects are not cached; turn caching off, or have commands run by exchange.");
    }
}
