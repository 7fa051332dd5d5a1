package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Text;
import dev.rookery.scheduling.SchedulerKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's nodes and settings. Immutable. All replicas must agree on the name, the number of partitions, {@link
 * #maxCommandBytes()}, {@link #sessionLifetime()}, {@link #ordering()} and {@link #caching()}, and refuse each other otherwise.
 */
public final class ClusterConfig {
    private static final int MAX_PARTITIONS = 1024;

    private final String name;
    private final @Nullable String app;
    private final String engine;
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
    private final List<List<Node>> groups;

    private ClusterConfig(Builder builder) {
        name = builder.name;
        app = builder.app;
        engine = builder.engine != null ? builder.engine : builder.dataDirectory == null ? "bft-smart" : "raft";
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
        groups = group(builder.nodes);
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * Reads a {@code cluster.yaml}, as {@code rookery init} writes it.
     *
     * @throws IllegalArgumentException if the file has a mistake; the message names the file and the line
     * @throws java.io.UncheckedIOException if the file cannot be read
     */
    public static ClusterConfig load(Path file) {
        return ClusterFile.read(file);
    }

    public String name() {
        return name;
    }

    /** The service that {@code rookery server} runs: a bundled app or a class name. */
    public Optional<String> app() {
        return Optional.ofNullable(app);
    }

    public String engine() {
        return engine;
    }

    public SchedulerKind scheduler() {
        return scheduler;
    }

    public int workers() {
        return workers;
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

    public int partitions() {
        return groups.size();
    }

    /** Every node, by partition and then by replica. */
    public List<Node> nodes() {
        return groups.stream().flatMap(List::stream).toList();
    }

    /** The replicas of one partition. */
    public List<Node> nodes(int partition) {
        return groups.get(partition);
    }

    /** The node of that name; an {@link IllegalArgumentException} lists the names if there is none. */
    public Node node(String nodeName) {
        return nodes().stream()
                .filter(node -> node.name().equals(nodeName))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no node " + Text.quote(nodeName)
                        + "; use one of " + nodes().stream().map(Node::name).collect(Collectors.joining(", ")) + "."));
    }

    /** A builder that starts from these settings. */
    public Builder toBuilder() {
        Builder builder = builder()
                .name(name)
                .engine(engine)
                .scheduler(scheduler)
                .workers(workers)
                .maxCommandBytes(maxCommandBytes)
                .sessionLifetime(sessionLifetime)
                .leaderTimeout(leaderTimeout)
                .ordering(ordering)
                .settling(settling)
                .caching(caching)
                .snapshotAfterBytes(snapshotAfterBytes)
                .nodes(nodes());
        builder.app = app;
        builder.dataDirectory = dataDirectory;
        return builder;
    }

    private static List<List<Node>> group(List<Node> nodes) {
        require(!nodes.isEmpty(), "A cluster needs at least one node.");
        List<List<Node>> groups = new ArrayList<>();
        Map<String, Node> addresses = new HashMap<>();
        for (Node node : nodes.stream()
                .sorted(Comparator.comparing(Node::partition).thenComparing(Node::replica))
                .toList()) {
            require(
                    node.partition() <= groups.size(),
                    "Partition " + groups.size() + " has no nodes; number partitions from 0, without gaps.");
            if (node.partition() == groups.size()) {
                groups.add(new ArrayList<>());
            }
            List<Node> group = groups.get(node.partition());
            require(
                    group.stream().noneMatch(other -> other.replica() == node.replica()),
                    "Node " + node.name() + " is listed twice.");
            group.add(node);
            require(
                    group.size() <= Limits.MAX_REPLICAS,
                    "A partition can have at most " + Limits.MAX_REPLICAS + " replicas.");
            for (int port : new int[] {node.port(), node.enginePort()}) {
                Node other = addresses.put(node.host() + ":" + port, node);
                if (other != null) {
                    throw new IllegalArgumentException(
                            "Port " + port + " is given twice, to " + other.name() + " and " + node.name() + ".");
                }
            }
        }
        require(groups.size() <= MAX_PARTITIONS, "A cluster can have at most " + MAX_PARTITIONS + " partitions.");
        return groups.stream().map(List::copyOf).toList();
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
        private SchedulerKind scheduler = SchedulerKind.LATE;
        private int workers = Runtime.getRuntime().availableProcessors();
        private int maxCommandBytes = 1 << 20;
        private Duration sessionLifetime = Duration.ofMinutes(1);
        private Duration leaderTimeout = Duration.ofSeconds(2);
        private Ordering ordering = Ordering.timestamps();
        private Settling settling = Settling.DELAYED_REPLY;
        private Caching caching = Caching.of(Caching.Mode.OFF);
        private @Nullable Path dataDirectory;
        private long snapshotAfterBytes = 64 << 20;
        private List<Node> nodes = List.of();

        private Builder() {}

        /** Keeps clients and nodes of other clusters out. Default: {@code rookery}. */
        public Builder name(String name) {
            require(
                    name.matches("[\\w.-]{1,64}"),
                    "A cluster's name is 1 to 64 letters, digits, dots, dashes or underscores, not " + Text.quote(name)
                            + ".");
            this.name = name;
            return this;
        }

        public Builder app(String app) {
            this.app = app;
            return this;
        }

        /**
         * What orders each partition's log: {@code raft}, which keeps data on disk, or {@code bft-smart}, which keeps it in
         * memory only. Default: the first if there is a {@link #dataDirectory}, and otherwise the second.
         */
        public Builder engine(String engine) {
            this.engine = engine.toLowerCase(Locale.ROOT);
            return this;
        }

        /** Default: {@link SchedulerKind#LATE}. */
        public Builder scheduler(SchedulerKind scheduler) {
            this.scheduler = scheduler;
            return this;
        }

        /** The threads that run commands in each replica. Default: one for each processor. */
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

        /** How long a partition remembers a client that is not connected. Default: a minute. */
        public Builder sessionLifetime(Duration sessionLifetime) {
            require(
                    within(sessionLifetime, Duration.ofSeconds(1), Duration.ofDays(1)),
                    "A session's lifetime must be between a second and a day.");
            this.sessionLifetime = sessionLifetime;
            return this;
        }

        /** How long a leader may be silent before replicas and clients turn to another. Default: 2 seconds. */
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

        /** Where {@code raft} keeps its data: each node in a directory of its name under this one. It has no default. */
        public Builder dataDirectory(Path dataDirectory) {
            this.dataDirectory = requireNonNull(dataDirectory);
            return this;
        }

        /**
         * With {@code raft}, a replica writes a snapshot when its log has grown by this much, or by the size of its last
         * snapshot if that is more. Default: 64 MiB.
         */
        public Builder snapshotAfterBytes(long bytes) {
            require(
                    bytes >= 1 << 10 && bytes <= 1L << 40,
                    "The log's growth between snapshots must be between 1 KiB and 1 TiB, not " + bytes + " bytes.");
            this.snapshotAfterBytes = bytes;
            return this;
        }

        /** All nodes, in any order. A partition of 2f + 1 replicas survives f crashes. */
        public Builder nodes(List<Node> nodes) {
            this.nodes = List.copyOf(nodes);
            return this;
        }

        public ClusterConfig build() {
            return new ClusterConfig(this);
        }

        private static boolean within(Duration value, Duration least, Duration most) {
            return value.compareTo(least) >= 0 && value.compareTo(most) <= 0;
        }
    }
}
