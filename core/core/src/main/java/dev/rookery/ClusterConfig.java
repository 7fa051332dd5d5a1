package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.config.ByzantineSettings;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.SchedulerKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's nodes and settings. Immutable. All replicas must agree on the name, {@link #placement()},
 * {@link #initialPartitions()}, {@link #execution()}, {@link #maxCommandBytes()}, {@link #sessionLifetime()},
 * {@link #ordering()} and {@link #caching()}, and refuse each other otherwise.
 */
public final class ClusterConfig {
    /** Workload hints and placement changes are commands too, and must fit the limit. */
    private static final int MIN_DYNAMIC_COMMAND_BYTES = 256 << 10;

    private final String name;
    private final @Nullable String app;
    private final @Nullable String engine;
    private final boolean inMemoryByDefault;
    private final Faults faults;
    private final SchedulerKind scheduler;
    private final int workers;
    private final int maxCommandBytes;
    private final Duration sessionLifetime;
    private final Duration leaderTimeout;
    private final Ordering ordering;
    private final Settling settling;
    private final Caching caching;
    private final @Nullable Path dataDirectory;
    private final long snapshotAfterBytes;
    private final long storeLimitBytes;
    private final StoreKind store;
    private final long storeCacheBytes;
    private final Execution execution;
    private final PlacementKind placement;
    private final Repartitioning repartitioning;
    private final @Nullable Path tls;
    private final @Nullable String identity;
    private final boolean allowPlaintext;
    private final int initialPartitions;
    private final NavigableMap<Integer, List<Node>> groups;

    private ClusterConfig(Builder builder) {
        name = builder.name;
        app = builder.app;
        engine = builder.engine;
        inMemoryByDefault = builder.inMemoryByDefault;
        faults = builder.faults;
        scheduler = builder.scheduler;
        workers = builder.workers;
        maxCommandBytes = builder.maxCommandBytes;
        sessionLifetime = builder.sessionLifetime;
        leaderTimeout = builder.leaderTimeout;
        ordering = builder.ordering;
        settling = builder.settling;
        caching = builder.caching;
        dataDirectory = builder.dataDirectory;
        snapshotAfterBytes = builder.snapshotAfterBytes;
        storeLimitBytes = builder.storeLimitBytes;
        store = builder.store;
        storeCacheBytes = builder.storeCacheBytes;
        execution = builder.execution;
        placement = builder.placement;
        repartitioning = builder.repartitioning;
        tls = builder.tls;
        identity = builder.identity;
        allowPlaintext = builder.allowPlaintext;
        groups = group(builder.nodes);
        boolean given = placement == PlacementKind.DYNAMIC && builder.initialPartitions > 0;
        initialPartitions = given ? builder.initialPartitions : groups.lastKey() + 1;
        for (int partition = 0; partition < initialPartitions && !given; partition++) {
            require(
                    groups.containsKey(partition),
                    "Partition " + partition + " has no nodes; number partitions from 0, without gaps.");
        }
        require(
                placement == PlacementKind.DYNAMIC || !groups.containsKey(Node.ORACLE),
                "A cluster with static placement has no location oracle; remove its nodes, or make the placement dynamic.");
        require(
                placement == PlacementKind.STATIC || maxCommandBytes >= MIN_DYNAMIC_COMMAND_BYTES,
                "Dynamic placement needs a limit of 256 KiB or more on a command's size.");
        require(
                execution == Execution.EXCHANGE || caching.mode() == Caching.Mode.OFF,
                "Borrowed objects are not cached; turn caching off, or have commands run by exchange.");
        if (faults == Faults.BYZANTINE) {
            ByzantineSettings.check(this);
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * Reads a {@code cluster.yaml}, as {@code rookery init} writes it. An environment variable, such as
     * {@code ROOKERY_LEADER_TIMEOUT} or {@code ROOKERY_NODES_P0R1_HOST}, overrides its setting.
     *
     * @throws IllegalArgumentException if the file has a mistake; the message names the file and the line
     * @throws java.io.UncheckedIOException if the file cannot be read
     */
    public static ClusterConfig load(Path file) {
        return load(file, System.getenv());
    }

    /** As {@link #load(Path)}, with the given variables instead of the process's environment. */
    public static ClusterConfig load(Path file, Map<String, String> environment) {
        return ClusterFile.read(file, environment);
    }

    public String name() {
        return name;
    }

    /** The service that {@code rookery server} runs: a bundled app or a class name. */
    public Optional<String> app() {
        return Optional.ofNullable(app);
    }

    public String engine() {
        if (engine != null) {
            return engine;
        }
        return faults == Faults.BYZANTINE || (inMemoryByDefault && dataDirectory == null) ? "bft-smart" : "raft";
    }

    public Faults faults() {
        return faults;
    }

    public SchedulerKind scheduler() {
        return scheduler;
    }

    public int workers() {
        return workers == 0 ? scheduler.defaultWorkers() : workers;
    }

    public int maxCommandBytes() {
        return maxCommandBytes;
    }

    public Duration sessionLifetime() {
        return sessionLifetime;
    }

    public Duration leaderTimeout() {
        return leaderTimeout;
    }

    public Ordering ordering() {
        return ordering;
    }

    public Settling settling() {
        return settling;
    }

    public Caching caching() {
        return caching;
    }

    public Optional<Path> dataDirectory() {
        return Optional.ofNullable(dataDirectory);
    }

    public long snapshotAfterBytes() {
        return snapshotAfterBytes;
    }

    public OptionalLong storeLimitBytes() {
        return storeLimitBytes == 0 ? OptionalLong.empty() : OptionalLong.of(storeLimitBytes);
    }

    public StoreKind store() {
        return store;
    }

    public long storeCacheBytes() {
        // The replicas of a LocalCluster share one heap.
        int shares = Math.max(8, inMemoryByDefault ? 3 * nodes().size() : 0);
        return storeCacheBytes > 0 ? storeCacheBytes : Runtime.getRuntime().maxMemory() / shares;
    }

    public Execution execution() {
        return execution;
    }

    public PlacementKind placement() {
        return placement;
    }

    public Repartitioning repartitioning() {
        return repartitioning;
    }

    public Optional<Path> tls() {
        return Optional.ofNullable(tls);
    }

    public Optional<String> identity() {
        return Optional.ofNullable(identity);
    }

    public boolean allowPlaintext() {
        return allowPlaintext;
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
        Builder builder = builder()
                .name(name)
                .faults(faults)
                .scheduler(scheduler)
                .maxCommandBytes(maxCommandBytes)
                .sessionLifetime(sessionLifetime)
                .leaderTimeout(leaderTimeout)
                .ordering(ordering)
                .settling(settling)
                .caching(caching)
                .execution(execution)
                .placement(placement)
                .repartitioning(repartitioning)
                .snapshotAfterBytes(snapshotAfterBytes)
                .store(store)
                .nodes(nodes());
        builder.initialPartitions = placement == PlacementKind.DYNAMIC ? initialPartitions : 0;
        builder.engine = engine;
        builder.storeLimitBytes = storeLimitBytes;
        builder.inMemoryByDefault = inMemoryByDefault;
        builder.workers = workers;
        builder.storeCacheBytes = storeCacheBytes;
        builder.app = app;
        builder.tls = tls;
        builder.identity = identity;
        builder.allowPlaintext = allowPlaintext;
        builder.dataDirectory = dataDirectory;
        return builder;
    }

    private static NavigableMap<Integer, List<Node>> group(List<Node> nodes) {
        require(nodes.stream().anyMatch(node -> node.partition() != Node.ORACLE), "A cluster needs at least one node.");
        NavigableMap<Integer, List<Node>> groups = new TreeMap<>();
        Map<String, Node> addresses = new HashMap<>();
        for (Node node : nodes.stream()
                .sorted(Comparator.comparing(Node::partition).thenComparing(Node::replica))
                .toList()) {
            List<Node> group = groups.computeIfAbsent(node.partition(), partition -> new ArrayList<>());
            require(
                    group.stream().noneMatch(other -> other.replica() == node.replica()),
                    "Node " + node.name() + " is listed twice.");
            group.add(node);
            require(
                    group.size() <= SizeLimits.MAX_REPLICAS,
                    "A partition can have at most " + SizeLimits.MAX_REPLICAS + " replicas.");
            for (int port : new int[] {node.port(), node.enginePort()}) {
                Node other = addresses.put(node.host().toLowerCase(Locale.ROOT) + ":" + port, node);
                if (other != null) {
                    throw new IllegalArgumentException(
                            "Port " + port + " is given twice, to " + other.name() + " and " + node.name() + ".");
                }
            }
        }
        require(
                groups.lastKey() < SizeLimits.MAX_PARTITIONS,
                "A cluster can have at most " + SizeLimits.MAX_PARTITIONS + " partitions.");
        groups.replaceAll((partition, group) -> List.copyOf(group));
        return groups;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    /** Each setter refuses a value out of range with an {@link IllegalArgumentException}. */
    public static final class Builder {
        private String name = "rookery";
        private @Nullable String app;
        private @Nullable String engine;
        private boolean inMemoryByDefault;
        private Faults faults = Faults.CRASH;
        private SchedulerKind scheduler = SchedulerKind.AUTO;
        /** Zero for the scheduler's default. */
        private int workers;

        private int maxCommandBytes = 1 << 20;
        private Duration sessionLifetime = Duration.ofMinutes(1);
        private Duration leaderTimeout = Duration.ofSeconds(2);
        private Ordering ordering = Ordering.timestamps();
        private Settling settling = Settling.DELAYED_REPLY;
        private Caching caching = Caching.of(Caching.Mode.OFF);
        private @Nullable Path dataDirectory;
        private long snapshotAfterBytes = 64 << 20;
        /** Zero for the default. */
        private long storeLimitBytes;

        private StoreKind store = StoreKind.MEMORY;
        /** Zero for a share of the heap. */
        private long storeCacheBytes;

        private Execution execution = Execution.EXCHANGE;
        private PlacementKind placement = PlacementKind.STATIC;
        private Repartitioning repartitioning = Repartitioning.defaults();
        private @Nullable Path tls;
        private @Nullable String identity;
        private boolean allowPlaintext;
        private int initialPartitions;
        private List<Node> nodes = List.of();

        private Builder() {}

        /** Keeps clients and nodes of other clusters out. Default: {@code rookery}. */
        public Builder name(String name) {
            require(
                    name.matches("[\\w.-]{1,64}"),
                    "A cluster's name is 1 to 64 letters, digits, dots, dashes or underscores, not "
                            + MessageText.quote(name) + ".");
            this.name = name;
            return this;
        }

        /** The service that {@code rookery server} runs. Default: none. */
        public Builder app(String app) {
            this.app = requireNonNull(app);
            return this;
        }

        /**
         * The consensus engine that orders each partition's log: {@code raft}, which keeps data on disk, or
         * {@code bft-smart}, which keeps it in memory only. Default: {@code raft}, whose servers need a
         * {@link #dataDirectory}; but {@code bft-smart} with {@link Faults#BYZANTINE}, and in a {@link LocalCluster}
         * that has no data directory.
         */
        public Builder engine(String engine) {
            this.engine = engine.toLowerCase(Locale.ROOT);
            return this;
        }

        /** The fault model, on which servers and clients must agree. Default: {@link Faults#CRASH}. */
        public Builder faults(Faults faults) {
            this.faults = requireNonNull(faults);
            return this;
        }

        /** Default: {@link SchedulerKind#AUTO}. */
        public Builder scheduler(SchedulerKind scheduler) {
            this.scheduler = requireNonNull(scheduler);
            return this;
        }

        /** The number of threads that run commands in each replica. Default: {@link SchedulerKind#defaultWorkers()}. */
        public Builder workers(int workers) {
            require(workers >= 1 && workers <= 1024, "A replica has 1 to 1024 workers, not " + workers + ".");
            this.workers = workers;
            return this;
        }

        /** The size of the largest encoded command, with its footprint. Default: 1 MiB. */
        public Builder maxCommandBytes(int maxCommandBytes) {
            require(
                    maxCommandBytes >= 1 << 10 && maxCommandBytes <= 64 << 20,
                    "The limit on a command's size must be between 1 KiB and 64 MiB, not " + maxCommandBytes
                            + " bytes.");
            this.maxCommandBytes = maxCommandBytes;
            return this;
        }

        /** How long a partition keeps the session of a client that is not connected. Default: a minute. */
        public Builder sessionLifetime(Duration sessionLifetime) {
            require(
                    within(sessionLifetime, Duration.ofSeconds(1), Duration.ofDays(1)),
                    "A session's lifetime must be between a second and a day.");
            this.sessionLifetime = sessionLifetime;
            return this;
        }

        /** How long a leader may be silent before replicas and clients look for a new leader. Default: 2 seconds. */
        public Builder leaderTimeout(Duration leaderTimeout) {
            require(
                    within(leaderTimeout, Duration.ofMillis(100), Duration.ofMinutes(5)),
                    "The leader timeout must be between 100 ms and 5 minutes.");
            this.leaderTimeout = leaderTimeout;
            return this;
        }

        /** Default: {@link Ordering#timestamps()}. */
        public Builder ordering(Ordering ordering) {
            this.ordering = requireNonNull(ordering);
            return this;
        }

        /** Default: {@link Settling#DELAYED_REPLY}. */
        public Builder settling(Settling settling) {
            this.settling = requireNonNull(settling);
            return this;
        }

        /** Default: off. */
        public Builder caching(Caching caching) {
            this.caching = requireNonNull(caching);
            return this;
        }

        /** Default: {@link Execution#EXCHANGE}. */
        public Builder execution(Execution execution) {
            this.execution = requireNonNull(execution);
            return this;
        }

        /** Dynamic placement needs nodes for {@link Node#ORACLE}. Default: static. */
        public Builder placement(PlacementKind placement) {
            this.placement = requireNonNull(placement);
            return this;
        }

        /** Applies to dynamic placement only. Default: {@link Repartitioning#defaults()}. */
        public Builder repartitioning(Repartitioning repartitioning) {
            this.repartitioning = requireNonNull(repartitioning);
            return this;
        }

        /**
         * With dynamic placement, how many partitions the cluster had at its first start. It must be given once
         * partitions have been added or removed; {@link ClusterConfig#toBuilder()} keeps it. Default: as many as have
         * nodes.
         */
        public Builder initialPartitions(int count) {
            require(
                    count >= 1 && count <= SizeLimits.MAX_PARTITIONS,
                    "A cluster starts with 1 to " + SizeLimits.MAX_PARTITIONS + " partitions, not " + count + ".");
            this.initialPartitions = count;
            return this;
        }

        /**
         * Where {@code raft} keeps its data: each node in a directory of its name under this one. It has no default,
         * and only servers need it.
         */
        public Builder dataDirectory(Path dataDirectory) {
            this.dataDirectory = requireNonNull(dataDirectory);
            return this;
        }

        /**
         * With {@code raft}, a replica writes a snapshot when its log has grown by this much, or by half the size of
         * its last snapshot if that is more. Default: 64 MiB.
         */
        public Builder snapshotAfterBytes(long bytes) {
            require(
                    bytes >= 1 << 10 && bytes <= 1L << 40,
                    "The log's growth between snapshots must be between 1 KiB and 1 TiB, not " + bytes + " bytes.");
            this.snapshotAfterBytes = bytes;
            return this;
        }

        /**
         * The size of a replica's store from which it is {@linkplain StoreFullException full}. Replicas need not agree on
         * it. By default the memory stores of a process may take about two thirds of its heap together.
         */
        public Builder storeLimitBytes(long bytes) {
            require(bytes >= 1 << 10, "The store's limit must be at least 1 KiB, not " + bytes + " bytes.");
            this.storeLimitBytes = bytes;
            return this;
        }

        /**
         * Where each replica keeps its objects. Replicas need not agree on it. The location oracle always uses
         * {@link StoreKind#MEMORY}, which is the default.
         */
        public Builder store(StoreKind store) {
            this.store = requireNonNull(store);
            return this;
        }

        /**
         * The size of the disk store's cache on the heap. RocksDB takes up to twice as much outside the heap. Default:
         * an eighth of the maximum heap.
         */
        public Builder storeCacheBytes(long bytes) {
            require(
                    bytes >= 64 << 10 && bytes <= 1L << 40,
                    "The store's cache must be between 64 KiB and 1 TiB, not " + bytes + " bytes.");
            this.storeCacheBytes = bytes;
            return this;
        }

        /**
         * Makes all connections use mutual TLS. The directory holds the authority's certificate in {@code ca.pem}, and
         * this process's certificate and key in a file named after its {@link #identity}. Default: no TLS.
         */
        public Builder tls(Path directory) {
            this.tls = requireNonNull(directory);
            return this;
        }

        /**
         * With TLS, selects the certificate that this process presents: the one in {@code NAME.pem}. A server always
         * presents its node's certificate. Default: {@code admin} for {@link Admin}, and otherwise {@code client}.
         */
        public Builder identity(String name) {
            require(
                    name.matches("\\w[\\w.@-]{0,63}"),
                    "An identity is a letter or digit and up to 63 more, or dots, dashes, underscores or @, not "
                            + MessageText.quote(name) + ".");
            this.identity = name;
            return this;
        }

        /** Lets a server listen beyond loopback on a port that has no TLS. Default: false. */
        public Builder allowPlaintext(boolean allowed) {
            this.allowPlaintext = allowed;
            return this;
        }

        /** All nodes, in any order. A partition of 2f + 1 replicas survives f crashes. */
        public Builder nodes(List<Node> nodes) {
            this.nodes = List.copyOf(nodes);
            return this;
        }

        /** For a {@link LocalCluster}, which keeps its data in memory unless it is given a directory. */
        Builder inMemoryByDefault() {
            this.inMemoryByDefault = true;
            return this;
        }

        boolean needsOracle() {
            return placement == PlacementKind.DYNAMIC;
        }

        public ClusterConfig build() {
            return new ClusterConfig(this);
        }

        private static boolean within(Duration value, Duration least, Duration most) {
            return value.compareTo(least) >= 0 && value.compareTo(most) <= 0;
        }
    }
}
