package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.config.ByzantineSettings;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.config.LibraryVersions;
import dev.rookery.internal.config.NodeGroups;
import dev.rookery.internal.config.SettingRanges;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.SchedulerKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cluster's nodes and settings. Immutable. All replicas must agree on the name, {@link #initialPartitions()}, {@link #execution()}, {@link #maxCommandBytes()}, {@link #sessionLifetime()},
 * {@link #ordering()} and {@link #caching()}, and refuse each other otherwise.
 */
public final class ClusterConfig {
    private final ClusterSettings settings;
    private final NavigableMap<Integer, List<Node>> groups;
    private final int initialPartitions;

    private ClusterConfig(ClusterSettings settings) {
        this.settings = settings;
        groups = NodeGroups.of(settings.nodes);
        settings.nodes = nodes();
        boolean dynamic = settings.placement == PlacementKind.DYNAMIC;
        int given =
                settings.initialPartitions == 0 && dynamic ? settings.countedPartitions : settings.initialPartitions;
        initialPartitions = given > 0 ? given : NodeGroups.countPartitions(groups);
        settings.countedPartitions = dynamic ? initialPartitions : 0;
        settings.checkCombination();
        if (settings.faults == Faults.BYZANTINE) {
            ByzantineSettings.check(this);
        }
    }

    public static Builder builder() {
        LibraryVersions.requireFit();
        return new Builder(new ClusterSettings());
    }

    /**
     * Reads a {@code cluster.yaml}, as {@code rookery init} writes it. An environment variable, such as
     * {@code ROOKERY_LEADER_TIMEOUT} or {@code ROOKERY_NODES_P0R1_HOST}, overrides its setting.
     *
     * @throws IllegalArgumentException if the file has a mistake; the message names the file and the line
     * @throws java.io.UncheckedIOException if the file cannot be read
     */
    public static ClusterConfig load(Path file) {
        LibraryVersions.requireFit();
        return load(file, System.getenv());
    }

    /** As {@link #load(Path)}, with the given variables instead of the process's environment. */
    public static ClusterConfig load(Path file, Map<String, String> environment) {
        return ClusterFile.read(file, environment);
    }

    public String name() {
        return settings.name;
    }

    /** The service that {@code rookery server} runs: a bundled app or a class name. */
    public Optional<String> app() {
        return Optional.ofNullable(settings.app);
    }

    public String engine() {
        if (settings.engine != null) {
            return settings.engine;
        }
        return settings.faults == Faults.BYZANTINE || (settings.inMemoryByDefault && settings.dataDirectory == null)
                ? "bft-smart"
                : "raft";
    }

    public Faults faults() {
        return settings.faults;
    }

    public SchedulerKind scheduler() {
        return settings.scheduler;
    }

    public int workers() {
        return settings.workers == 0 ? settings.scheduler.defaultWorkers() : settings.workers;
    }

    public int maxCommandBytes() {
        return settings.maxCommandBytes;
    }

    public Duration sessionLifetime() {
        return settings.sessionLifetime;
    }

    public Duration leaderTimeout() {
        return settings.leaderTimeout;
    }

    public Ordering ordering() {
        return settings.ordering;
    }

    public Settling settling() {
        return settings.settling;
    }

    public Caching caching() {
        return settings.caching;
    }

    public Optional<Path> dataDirectory() {
        return Optional.ofNullable(settings.dataDirectory);
    }

    public long snapshotAfterBytes() {
        return settings.snapshotAfterBytes;
    }

    public OptionalLong storeLimitBytes() {
        return settings.storeLimitBytes == 0 ? OptionalLong.empty() : OptionalLong.of(settings.storeLimitBytes);
    }

    public StoreKind store() {
        return settings.store;
    }

    public long storeCacheBytes() {
        // The replicas of a LocalCluster share one heap.
        int shares = Math.max(8, settings.inMemoryByDefault ? 3 * nodes().size() : 0);
        return settings.storeCacheBytes > 0
                ? settings.storeCacheBytes
                : Runtime.getRuntime().maxMemory() / shares;
    }

    public Execution execution() {
        return settings.execution;
    }

    public PlacementKind placement() {
        return settings.placement;
    }

    public Repartitioning repartitioning() {
        return settings.repartitioning;
    }

    public Optional<Path> tls() {
        return Optional.ofNullable(settings.tls);
    }

    public Optional<String> identity() {
        return Optional.ofNullable(settings.identity);
    }

    public boolean allowPlaintext() {
        return settings.allowPlaintext;
    }

    /** How many partitions the cluster had at its first start. */
    public int initialPartitions() {
        return initialPartitions;
    }

    /**
     * One more than the highest partition number that has nodes in these settings. Lower numbers have no nodes if their
     * partitions were removed.
     */
    public int partitionBound() {
        return groups.lastKey() + 1;
    }

    /** Every node, by partition and then by replica; those of the location oracle come last. */
    public List<Node> nodes() {
        return Stream.concat(groups.tailMap(0).values().stream().flatMap(List::stream), nodes(Node.ORACLE).stream())
                .toList();
    }

    /** The replicas of one partition, or of {@link Node#ORACLE}; none if it is not listed. */
    public List<Node> nodes(int partition) {
        return groups.getOrDefault(partition, List.of());
    }

    /** The node of that name; an {@link IllegalArgumentException} lists the names if there is none. */
    public Node node(String nodeName) {
        return nodes().stream()
                .filter(node -> node.name().equals(nodeName))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no node " + MessageText.quote(nodeName)
                        + "; use one of " + nodes().stream().map(Node::name).collect(Collectors.joining(", ")) + "."));
    }

    /** A builder that starts from these settings. */
    public Builder toBuilder() {
        return new Builder(settings.copy());
    }

    /** Each setter refuses a value out of range with an {@link IllegalArgumentException}. */
    public static final class Builder {
        private final ClusterSettings settings;

        private Builder(ClusterSettings settings) {
            this.settings = settings;
        }

        /** Keeps clients and nodes of other clusters out. Default: {@code rookery}. */
        public Builder name(String name) {
            settings.name = SettingRanges.name(name);
            return this;
        }

        /** The service that {@code rookery server} runs. Default: none. */
        public Builder app(String app) {
            settings.app = requireNonNull(app);
            return this;
        }

        /**
         * The consensus engine that orders each partition's log: {@code raft}, which keeps data on disk, or
         * {@code bft-smart}, which keeps it in memory only. Default: {@code raft}, whose servers need a
         * {@link #dataDirectory}; but {@code bft-smart} with {@link Faults#BYZANTINE}, and in a {@link LocalCluster}
         * that has no data directory.
         */
        public Builder engine(String engine) {
            settings.engine = engine.toLowerCase(Locale.ROOT);
            return this;
        }

        /** The fault model, on which servers and clients must agree. Default: {@link Faults#CRASH}. */
        public Builder faults(Faults faults) {
            settings.faults = requireNonNull(faults);
            return this;
        }

        /** Default: {@link SchedulerKind#AUTO}. */
        public Builder scheduler(SchedulerKind scheduler) {
            settings.scheduler = requireNonNull(scheduler);
            return this;
        }

        /** The number of threads that run commands in each replica. Default: {@link SchedulerKind#defaultWorkers()}. */
        public Builder workers(int workers) {
            settings.workers = SettingRanges.workers(workers);
            return this;
        }

        /** The size of the largest encoded command, with its footprint. Default: 1 MiB. */
        public Builder maxCommandBytes(int maxCommandBytes) {
            settings.maxCommandBytes = SettingRanges.maxCommandBytes(maxCommandBytes);
            return this;
        }

        /** How long a partition keeps the session of a client that is not connected. Default: a minute. */
        public Builder sessionLifetime(Duration sessionLifetime) {
            settings.sessionLifetime = SettingRanges.sessionLifetime(sessionLifetime);
            return this;
        }

        /** How long a leader may be silent before replicas and clients look for a new leader. Default: 2 seconds. */
        public Builder leaderTimeout(Duration leaderTimeout) {
            settings.leaderTimeout = SettingRanges.leaderTimeout(leaderTimeout);
            return this;
        }

        /** Default: {@link Ordering#timestamps()}. */
        public Builder ordering(Ordering ordering) {
            settings.ordering = requireNonNull(ordering);
            return this;
        }

        /** Default: {@link Settling#DELAYED_REPLY}. */
        public Builder settling(Settling settling) {
            settings.settling = requireNonNull(settling);
            return this;
        }

        /** Default: off. */
        public Builder caching(Caching caching) {
            settings.caching = requireNonNull(caching);
            return this;
        }

        /** Default: {@link Execution#EXCHANGE}. */
        public Builder execution(Execution execution) {
            settings.execution = requireNonNull(execution);
            return this;
        }

        /** Dynamic placement needs nodes for {@link Node#ORACLE}. An existing cluster can switch. Default: static. */
        public Builder placement(PlacementKind placement) {
            settings.placement = requireNonNull(placement);
            return this;
        }

        /** With static placement, only its rate of moves applies. Default: {@link Repartitioning#defaults()}. */
        public Builder repartitioning(Repartitioning repartitioning) {
            settings.repartitioning = requireNonNull(repartitioning);
            return this;
        }

        /**
         * How many partitions the cluster had at its first start. It must be given once
         * partitions have been added or removed; {@link ClusterConfig#toBuilder()} keeps it. Default: as many as have
         * nodes.
         */
        public Builder initialPartitions(int count) {
            settings.initialPartitions = SettingRanges.initialPartitions(count);
            return this;
        }

        /**
         * Where {@code raft} keeps its data: each node in a directory of its name under this one. It has no default,
         * and only servers need it.
         */
        public Builder dataDirectory(Path dataDirectory) {
            settings.dataDirectory = requireNonNull(dataDirectory);
            return this;
        }

        /**
         * With {@code raft}, a replica writes a snapshot when its log has grown by this much, or by half the size of
         * its last snapshot if that is more. Default: 64 MiB.
         */
        public Builder snapshotAfterBytes(long bytes) {
            settings.snapshotAfterBytes = SettingRanges.snapshotAfterBytes(bytes);
            return this;
        }

        /**
         * The size of a replica's store from which it is {@linkplain StoreFullException full}. Replicas need not agree on
         * it. By default the memory stores of a process may take about two thirds of its heap together.
         */
        public Builder storeLimitBytes(long bytes) {
            settings.storeLimitBytes = SettingRanges.storeLimitBytes(bytes);
            return this;
        }

        /**
         * Where each replica keeps its objects. Replicas need not agree on it. The location oracle always uses
         * {@link StoreKind#MEMORY}, which is the default.
         */
        public Builder store(StoreKind store) {
            settings.store = requireNonNull(store);
            return this;
        }

        /**
         * The size of the disk store's cache on the heap. RocksDB takes up to twice as much outside the heap. Default:
         * an eighth of the maximum heap.
         */
        public Builder storeCacheBytes(long bytes) {
            settings.storeCacheBytes = SettingRanges.storeCacheBytes(bytes);
            return this;
        }

        /**
         * Makes all connections use mutual TLS. The directory holds the authority's certificate in {@code ca.pem}, and
         * this process's certificate and key in a file named after its {@link #identity}. Default: no TLS.
         */
        public Builder tls(Path directory) {
            settings.tls = requireNonNull(directory);
            return this;
        }

        /**
         * With TLS, selects the certificate that this process presents: the one in {@code NAME.pem}. A server always
         * presents its node's certificate. Default: {@code admin} for {@link Admin}, and otherwise {@code client}.
         */
        public Builder identity(String name) {
            settings.identity = SettingRanges.identity(name);
            return this;
        }

        /** Lets a server listen beyond loopback on a port that has no TLS. Default: false. */
        public Builder allowPlaintext(boolean allowed) {
            settings.allowPlaintext = allowed;
            return this;
        }

        /** All nodes, in any order. A partition of 2f + 1 replicas survives f crashes. */
        public Builder nodes(List<Node> nodes) {
            settings.nodes = List.copyOf(nodes);
            return this;
        }

        /** For a {@link LocalCluster}, which keeps its data in memory unless it is given a directory. */
        Builder inMemoryByDefault() {
            settings.inMemoryByDefault = true;
            return this;
        }

        boolean needsOracle() {
            return settings.placement == PlacementKind.DYNAMIC;
        }

        public ClusterConfig build() {
            return new ClusterConfig(settings.copy());
        }
    }
}
