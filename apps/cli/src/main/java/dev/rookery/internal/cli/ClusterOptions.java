package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.StoreKind;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.config.CrossPartitionSettings;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.plugins.Engines;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that configure a new cluster. */
public final class ClusterOptions {
    @Option(
            names = "--engine",
            paramLabel = "NAME",
            description =
                    "The consensus engine: raft, which keeps data on disk, or bft-smart, which keeps it in memory only."
                            + " Default: raft for init, and otherwise bft-smart.")
    @Nullable
    String engine;

    @Option(
            names = "--faults",
            paramLabel = "MODEL",
            description = "The faults to survive: crash, or byzantine, which is experimental. Default: crash.")
    String faults = "crash";

    @Option(
            names = "--store",
            paramLabel = "KIND",
            description = "Where each replica keeps its objects: memory or disk. Default: memory.")
    @Nullable
    String store;

    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "Replicas in each partition; 2f + 1 survive f crashes. Default: 3; with byzantine, 4.")
    @Nullable
    Integer replicas;

    @Option(names = "--partitions", paramLabel = "N", description = "Default: 1.")
    public int partitions = 1;

    @Option(
            names = "--placement",
            paramLabel = "KIND",
            description =
                    "static, or dynamic, with a location oracle that moves keys to where they are used. Default: static.")
    @Nullable
    String placement;

    @Option(
            names = "--execution",
            paramLabel = "WAY",
            description = "How a multi-partition command runs: exchange or borrow. Default: exchange.")
    @Nullable
    String execution;

    @Option(
            names = "--scheduler",
            paramLabel = "NAME",
            description = "auto, sequential, early, late, hybrid or balanced. Default: auto.")
    @Nullable
    String scheduler;

    @Option(
            names = "--workers",
            paramLabel = "N",
            description =
                    "Threads that run commands in each replica. Default: one for each processor; for auto, at least 32.")
    @Nullable
    Integer workers;

    @Option(
            names = "--ordering",
            paramLabel = "NAME",
            description = "How partitions order multi-partition commands: timestamps or rounds. Default: timestamps.")
    @Nullable
    String ordering;

    @Option(names = "--round-length", paramLabel = "DURATION", description = "With rounds. Default: 5ms.")
    @Nullable
    String roundLength;

    @Option(
            names = "--rounds-ahead",
            paramLabel = "N",
            description = "With rounds: how far ahead a multi-partition command is scheduled. Default: 2.")
    @Nullable
    String roundsAhead;

    @Option(
            names = "--settling",
            paramLabel = "NAME",
            description =
                    "What waits for other partitions' signals: delayed-reply or delayed-execution. Default: delayed-reply.")
    @Nullable
    String settling;

    @Option(
            names = "--caching",
            paramLabel = "NAME",
            description = "Caching of other partitions' objects: off, conservative or speculative. Default: off.")
    @Nullable
    String caching;

    @Option(
            names = "--cached-objects",
            paramLabel = "N",
            description = "With caching: how many objects to keep for each other partition. Default: 64.")
    @Nullable
    String cachedObjects;

    @Option(
            names = "--max-cached-size",
            paramLabel = "SIZE",
            description = "With caching: the largest object to keep. Default: 256KiB.")
    @Nullable
    String maxCachedSize;

    public int replicas() {
        return replicas != null ? replicas : isByzantine() ? 4 : 3;
    }

    public Optional<StoreKind> store() {
        return Optional.ofNullable(store)
                .map(name -> ArgumentChecks.checked(() -> EnumNames.constant("store", name, StoreKind.class)));
    }

    boolean isByzantine() {
        return faults() == Faults.BYZANTINE;
    }

    /** Checks every option, and sets all but the nodes. */
    public ClusterConfig.Builder applyTo(ClusterConfig.Builder builder) {
        ArgumentChecks.inRange("--replicas", replicas(), 1, 15);
        ArgumentChecks.inRange("--partitions", partitions, 1, 128);
        return ArgumentChecks.checked(() -> {
            if (engine != null) {
                builder.engine(Engines.named(engine).name());
            }
            builder.faults(faults());

            store().ifPresent(builder::store);
            ifGiven("--scheduler", scheduler, name -> builder.scheduler(EnumNames.scheduler(name)));
            CrossPartitionSettings across = new CrossPartitionSettings(builder);
            ifGiven("--placement", placement, across::placement);
            ifGiven("--execution", execution, across::execution);
            ifGiven("--ordering", ordering, across::ordering);
            ifGiven("--round-length", roundLength, across::roundLength);
            ifGiven("--rounds-ahead", roundsAhead, across::roundsAhead);
            ifGiven("--settling", settling, across::settling);
            ifGiven("--caching", caching, across::caching);
            ifGiven("--cached-objects", cachedObjects, across::cachedObjects);
            ifGiven("--max-cached-size", maxCachedSize, across::maxCachedSize);
            return workers == null ? builder : builder.workers(workers);
        });
    }

    /** Builds the settings for one partition, so that incompatible options are refused before anything starts. */
    public ClusterConfig check() {
        if (isByzantine()) {
            throw new UsageException(
                    "--faults byzantine needs real servers with certificates; use it with init or demo.");
        }
        return checkWithTls();
    }

    /** Like {@link #check}, for a command that creates the certificates that Byzantine mode needs. */
    ClusterConfig checkWithTls() {
        ClusterConfig.Builder builder = applyTo(ClusterConfig.builder().tls(Path.of("tls")));
        List<Node> nodes = IntStream.range(0, replicas())
                .mapToObj(i -> new Node(0, i, ClusterFile.DEFAULT_HOST, 2 * i + 1, 2 * i + 2))
                .toList();
        return ArgumentChecks.checked(builder.nodes(nodes)::build);
    }

    private Faults faults() {
        return ArgumentChecks.checked(() -> EnumNames.constant("fault model", faults, Faults.class));
    }

    private static void ifGiven(String option, @Nullable String text, Consumer<String> setter) {
        try {
            if (text != null) {
                setter.accept(text);
            }
        } catch (IllegalArgumentException e) {
            throw new UsageException(option + ": " + e.getMessage());
        }
    }
}
