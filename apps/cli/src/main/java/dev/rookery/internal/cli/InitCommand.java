package dev.rookery.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.Ordering;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioning;
import dev.rookery.apps.App;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.config.CrossPartitionSettings;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.volery.Volery;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "init",
        description = "Writes DIR/cluster.yaml for a cluster on this machine.",
        sortOptions = false)
final class InitCommand implements Callable<Integer> {
    private static final int MAX_PORTS = 100;
    private static final int PORTS_PER_NODE = 2;
    private static final String TLS_DIRECTORY = "tls";

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "DIR", description = "Created if it is missing.")
    Path directory;

    @Option(
            names = "--app",
            required = true,
            paramLabel = "APP",
            description =
                    "list, kv, authkv, coin, tpcc, chirper, exchange, volery, or the name of your StateMachine class.")
    String app;

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Mixin
    final ClusterOptions cluster = new ClusterOptions();

    @Option(
            names = "--base-port",
            paramLabel = "N",
            description = "The first of at most 100 ports, two for each node. Default: 7400.")
    int basePort = 7400;

    @Option(names = "--tls", description = "Makes an authority, and certificates for the nodes, an admin and a client.")
    boolean tls;

    @Override
    public Integer call() {
        requireNonNull(services.service(app));
        // A unique name keeps out the clients and nodes of another cluster that was given the same ports.
        String name = "rookery-" + UUID.randomUUID().toString().substring(0, 8);
        ClusterConfig.Builder defaults = ClusterConfig.builder().engine("raft");
        if (cluster.isByzantine()) {
            tls = true;
            defaults.engine("bft-smart").tls(directory.resolve(TLS_DIRECTORY));
        }
        if (App.named(app).equals(Optional.of(App.VOLERY))) {
            if (cluster.isByzantine()) {
                throw new UsageException("Byzantine mode does not protect Volery's gateways; use --faults crash.");
            }
            defaults.maxCommandBytes(Volery.MAX_COMMAND_BYTES);
        }
        ClusterConfig config = cluster.applyTo(defaults)
                .name(name)
                .app(App.named(app).map(App::id).orElse(app))
                .nodes(nodes(cluster.checkWithTls().placement() == PlacementKind.DYNAMIC))
                .build();
        Path file = directory.resolve("cluster.yaml");
        if (tls) {
            // Checked before anything is written: existing certificates belong to a cluster of another name.
            requireAbsent(directory.resolve(CertificateAuthority.FILE));
            requireAbsent(directory.resolve(TLS_DIRECTORY));
        }
        write(file, text(config));
        PrintWriter out = spec.commandLine().getOut();
        if (tls) {
            issueCertificates(config);
            out.println("Wrote certificates to " + directory.resolve(TLS_DIRECTORY) + ". Keep "
                    + directory.resolve(CertificateAuthority.FILE) + " off the servers: it can issue more.");
        }
        out.println("Wrote " + file + ". Start every node, each in a process of its own:");
        String classpath = services.classpath.isEmpty() ? "" : " --classpath " + shellWord(services.classpath);
        for (Node node : config.nodes()) {
            out.println("  " + Main.launcher() + " server --config " + shellWord(file.toString()) + " --node "
                    + node.name() + classpath);
        }
        if (config.app().equals(Optional.of(App.VOLERY.id()))) {
            out.println("Then start a gateway for ZooKeeper's clients:");
            out.println("  " + Main.launcher() + " volery --config " + shellWord(file.toString()) + " --port 2181");
        }
        spec.commandLine().getErr().println(Engines.guarantees(config));
        return 0;
    }

    private void issueCertificates(ClusterConfig config) {
        Path certificates = directory.resolve(TLS_DIRECTORY);
        CertificateAuthority authority =
                CertificateAuthority.create(config.name(), directory.resolve(CertificateAuthority.FILE), certificates);
        Map<String, CertificateAuthority.Role> roles = new TreeMap<>(
                Map.of("admin", CertificateAuthority.Role.ADMIN, "client", CertificateAuthority.Role.CLIENT));
        config.nodes().forEach(node -> roles.put(node.name(), CertificateAuthority.Role.REPLICA));
        roles.forEach((name, role) ->
                authority.issue(certificates, name, role, List.of(), CertificateAuthority.DEFAULT_LIFETIME));
        if (config.app().equals(Optional.of(App.VOLERY.id()))) {
            authority.issue(
                    certificates,
                    "gateway",
                    CertificateAuthority.Role.GATEWAY,
                    List.of("localhost", ClusterFile.DEFAULT_HOST),
                    CertificateAuthority.DEFAULT_LIFETIME);
        }
    }

    private List<Node> nodes(boolean withOracle) {
        int count = (cluster.partitions + (withOracle ? 1 : 0)) * cluster.replicas();
        if (count * PORTS_PER_NODE > MAX_PORTS) {
            throw new UsageException(count + " nodes need more than " + MAX_PORTS + " ports; start with at most "
                    + MAX_PORTS / PORTS_PER_NODE + ", and add the others to the file.");
        }
        ArgumentChecks.inRange("--base-port", basePort, 1, 65_536 - count * PORTS_PER_NODE);
        return IntStream.range(0, count)
                .mapToObj(i -> new Node(
                        i / cluster.replicas() == cluster.partitions ? Node.ORACLE : i / cluster.replicas(),
                        i % cluster.replicas(),
                        ClusterFile.DEFAULT_HOST,
                        basePort + PORTS_PER_NODE * i,
                        basePort + PORTS_PER_NODE * i + 1))
                .toList();
    }

    private String text(ClusterConfig config) {
        String nodes = config.nodes().stream()
                .map(node -> "  " + ClusterFileEditor.line(node))
                .collect(Collectors.joining("\n"));
        return """
                # A Rookery cluster. Give every server and client the same file.
                version: %s

                # Nodes and clients with another name are refused.
                name: %s

                # The service: a bundled app, or the name of a class on the server's --classpath.
                app: %s

                # The consensus engine, which orders each partition's commands.
                %s
                engine: %s

                # The faults to survive: crash, or byzantine, which is experimental. That needs bft-smart, TLS, and
                # 3f + 1 replicas in each partition.
                faults: %s

                # The directory of the certificates for mutual TLS, which "rookery init --tls" makes. Without
                # them, a node listens beyond loopback only if plain text is allowed.
                %stls: %s
                # allow-plaintext: true

                # With raft: where each node keeps its data, in a directory of its name. A relative path starts
                # at this file. A node writes a snapshot when its log has grown by snapshot-after, or by half the
                # size of its last snapshot if that is more.
                data: %s
                snapshot-after: %sMiB
                # Where a replica keeps its objects: memory, or disk for more than fits the heap. Each replica may
                # choose for itself. The disk store's cache is an eighth of the heap, unless it is set.
                store: %s
                # store-cache: 256MiB

                # How a replica runs commands in parallel: auto, sequential, early, late, hybrid or balanced.
                scheduler: %s

                # The threads that run commands in each replica. Default: one for each processor; for auto, at least 32.
                %sworkers: %s

                # The largest command, once encoded: 1KiB to 64MiB.
                max-command-size: %sKiB

                # How long a partition remembers a client that is not connected: 1s to 1d.
                session-lifetime: %ss

                # How long a leader may be silent before it is replaced: 100ms to 5m.
                leader-timeout: %sms

                %s
                # p0r1 is replica 1 of partition 0. A partition of 2f + 1 replicas survives f crashes.
                # A node listens on its host's address only: on port for clients and other partitions,
                # and on engine-port for its own partition.
                nodes:
                %s
                """.formatted(
                        ClusterFile.VERSION,
                        config.name(),
                        config.app().orElseThrow(),
                        comment(Engines.guarantees(config)),
                        config.engine(),
                        EnumNames.of(config.faults()),
                        tls ? "" : "# ",
                        TLS_DIRECTORY,
                        ClusterFile.DEFAULT_DATA,
                        config.snapshotAfterBytes() >> 20,
                        EnumNames.of(config.store()),
                        EnumNames.of(config.scheduler()),
                        cluster.workers == null ? "# " : "",
                        config.workers(),
                        config.maxCommandBytes() >> 10,
                        config.sessionLifetime().toSeconds(),
                        config.leaderTimeout().toMillis(),
                        acrossPartitions(config) + "\n" + placement(config),
                        nodes);
    }

    /** Settings that would have no effect are written as comments. */
    private static String acrossPartitions(ClusterConfig config) {
        boolean inRounds = config.ordering().roundsAhead() > 0;
        Ordering rounds = inRounds ? config.ordering() : CrossPartitionSettings.ROUNDS;
        Caching cache = config.caching();
        int size = cache.maxObjectBytes();
        String forRounds = inRounds ? "" : "# ";
        String forCache = cache.mode() == Caching.Mode.OFF ? "# " : "";
        return """
                # How partitions order multi-partition commands: timestamps, or rounds of 1ms to 1s,
                # with each command scheduled 1 to 1000 rounds ahead.
                ordering: %s
                %sround-length: %sms
                %srounds-ahead: %s

                # What waits for a multi-partition command's other partitions: delayed-reply or delayed-execution.
                settling: %s

                # Whether a partition keeps objects of the others: off, conservative or speculative.
                # The limits are the count for each other partition, and an object's size, up to 4MiB.
                caching: %s
                %scached-objects: %s
                %smax-cached-size: %s
                """.formatted(
                        CrossPartitionSettings.nameOf(config.ordering()),
                        forRounds,
                        rounds.roundLength().toMillis(),
                        forRounds,
                        rounds.roundsAhead(),
                        EnumNames.of(config.settling()),
                        EnumNames.of(cache.mode()),
                        forCache,
                        cache.objects(),
                        forCache,
                        size % 1024 == 0 ? size / 1024 + "KiB" : size + "B");
    }

    private static String placement(ClusterConfig config) {
        Repartitioning plans = config.repartitioning();
        String details = """
                initial-partitions: %d
                imbalance: %.0f%%
                min-gain: %.0f%%
                plan-after: %d
                plan-every: %ds
                half-life: %ds
                move-rate: %dMiB/s
                """;
        return String.format(
                Locale.ROOT,
                """
                # Which partitions run a multi-partition command: all of them (exchange), or one (borrow).
                execution: %s

                # static, or dynamic: a location oracle (the nodes o0, o1, ...) moves keys to where they are used.
                # It plans after plan-after multi-partition commands or every plan-every, and adopts a plan that saves
                # min-gain of that work. Keep initial-partitions as it is when partitions are added or removed.
                placement: %s
                """ + (config.placement() == PlacementKind.DYNAMIC ? details : details.replaceAll("(?m)^", "# ")),
                EnumNames.of(config.execution()),
                EnumNames.of(config.placement()),
                config.initialPartitions(),
                100 * plans.imbalance(),
                100 * plans.minGain(),
                plans.planAfter(),
                plans.planEvery().toSeconds(),
                plans.halfLife().toSeconds(),
                plans.moveBytesPerSecond() >> 20);
    }

    private static String comment(String text) {
        return text.replaceAll("(.{1,90})(\\s+|$)", "# $1\n").stripTrailing();
    }

    private static void requireAbsent(Path file) {
        if (Files.exists(file)) {
            throw new UsageException(file + " already exists; remove it, or choose another directory.");
        }
    }

    private void write(Path file, String text) {
        requireAbsent(file);
        try {
            Files.createDirectories(directory);
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            String reason = e instanceof FileSystemException refused ? refused.getReason() : e.getMessage();
            throw new CliException("Cannot write " + file + (reason == null ? "" : " (" + reason + ")")
                    + "; choose a directory that you can write to.");
        }
    }

    /** Quotes the text for a shell, so that printed commands can be pasted whatever a path contains. */
    static String shellWord(String text) {
        return text.matches("[\\w./:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
