package dev.rookery.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.admin.SuccessorSelector;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.plugins.Engines;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Each change is made in the cluster and in cluster.yaml, and can be run again if it is interrupted. */
@CommandLine.Command(
        name = "member",
        description = "Lists and changes the replicas of a running cluster on raft.",
        synopsisSubcommandLabel = "COMMAND")
final class MemberCommand {
    record Report(List<Member> members) {}

    record Member(String name, int partition, String host, int port, int enginePort) {}

    record Lead(String leader) {}

    /** Where a new node listens, unless the file says so already. */
    static final class Address {
        @Option(
                names = "--host",
                paramLabel = "HOST",
                description = "Default: that of the partition's nodes, if they share one.")
        @Nullable
        String host;

        @Option(names = "--port", paramLabel = "N", description = "Default: as the file has it.")
        @Nullable
        Integer port;

        @Option(names = "--engine-port", paramLabel = "N", description = "Default: the next after --port.")
        @Nullable
        Integer enginePort;

        Node of(String name, ClusterConfig config) {
            NodeName numbers = numbers(name, config);
            List<Node> group = config.nodes(numbers.partition());
            Node listed = group.stream()
                    .filter(node -> node.name().equals(name))
                    .findFirst()
                    .orElse(null);
            if (listed == null && port == null) {
                throw new UsageException(
                        "The file does not list " + name + "; give its address with --host and --port.");
            }
            if (listed == null
                    && host == null
                    && group.stream().map(Node::host).distinct().count() > 1) {
                throw new UsageException("The file does not list " + name + "; give its address with --host.");
            }
            Node like = listed == null ? group.get(0) : listed;
            return ArgumentChecks.checked(() -> new Node(
                    numbers.partition(),
                    numbers.replica(),
                    host == null ? like.host() : ClusterFile.host(host),
                    port == null ? like.port() : port,
                    enginePort != null ? enginePort : port == null ? like.enginePort() : port + 1));
        }
    }

    static final class Direction {
        @Option(
                names = "--from",
                paramLabel = "NODE",
                description = "Moves leadership away from this replica, if it leads.")
        @Nullable
        String from;

        @Option(names = "--to", paramLabel = "NODE", description = "Makes this replica the leader.")
        @Nullable
        String to;
    }

    @CommandLine.Command(name = "list", description = "Lists the members, as each partition's leader has them.")
    int list(@Mixin AdminOptions cluster) {
        return print(
                cluster,
                cluster.config().nodes().stream()
                        .map(Node::partition)
                        .distinct()
                        .flatMap(partition -> members(cluster, partition).stream())
                        .toList());
    }

    @CommandLine.Command(
            name = "add",
            description = "Adds a node to the file, waits for you to start it, and makes it a member.",
            sortOptions = false)
    int add(
            @Parameters(paramLabel = "NODE", description = "Its name, such as p0r3.") String name,
            @Mixin AdminOptions cluster,
            @Mixin Address address) {
        Node node = address.of(name, changeable(cluster));
        requireNameUnused(cluster, node);
        addToFile(cluster, node);
        cluster.execute(admin -> admin.add(node));
        return print(cluster, members(cluster, node.partition()));
    }

    @CommandLine.Command(
            name = "remove",
            description = "Takes a member out of its partition and the file. If it runs, it stops.",
            sortOptions = false)
    int remove(
            @Parameters(paramLabel = "NODE", description = "Such as p0r1.") String name, @Mixin AdminOptions cluster) {
        Node member = known(cluster, name);
        cluster.execute(admin -> admin.remove(member));
        ClusterFileEditor.remove(cluster.file, name);
        return print(cluster, members(cluster, member.partition()));
    }

    @CommandLine.Command(
            name = "replace",
            description = "Adds a new node to the file, waits for you to start it, and puts it in a member's place.",
            sortOptions = false)
    int replace(
            @Parameters(paramLabel = "NODE", description = "The member to replace, such as p0r1.") String name,
            @Mixin AdminOptions cluster,
            @Option(names = "--with", paramLabel = "NAME", description = "The new node's name. Default: the same.")
                    @Nullable
                    String with,
            @Mixin Address address) {
        Node member = known(cluster, name);
        Node successor = address.of(with == null ? name : with, cluster.config());
        if (successor.partition() != member.partition()) {
            throw new UsageException(successor.name() + " cannot replace " + name + ", which is of another partition.");
        }
        List<Node> members = members(cluster, member.partition());
        if (members.size() < 3) {
            throw new UsageException("Partition " + member.partition()
                    + " has fewer than three members, so add the new node first, and then remove the old.");
        }
        if (!successor.name().equals(name)) {
            requireNameUnused(cluster, successor);
        }
        addToFile(cluster, successor);
        cluster.execute(admin -> admin.replace(member, successor));
        if (!successor.name().equals(name)) {
            ClusterFileEditor.remove(cluster.file, name);
        }
        return print(cluster, members(cluster, member.partition()));
    }

    @CommandLine.Command(
            name = "transfer",
            description = "Moves a partition's leadership, so that a node can be stopped with no wait for an election.",
            sortOptions = false)
    int transfer(@Mixin AdminOptions cluster, @ArgGroup(multiplicity = "1") Direction direction) {
        Node node = known(cluster, direction.to == null ? requireNonNull(direction.from) : direction.to);
        Node successor = direction.to == null ? otherThan(cluster, node) : node;
        cluster.execute(admin -> admin.transferLeadership(successor));
        return cluster.print(
                new Lead(successor.name()), successor.name() + " leads " + NodeName.ofGroup(node.partition()) + ".");
    }

    private static Node otherThan(AdminOptions cluster, Node node) {
        return SuccessorSelector.select(cluster.config(), node)
                .orElseThrow(() -> new CliException(
                        "No other replica of " + NodeName.ofGroup(node.partition()) + " is ready to lead."));
    }

    private static ClusterConfig changeable(AdminOptions cluster) {
        ClusterConfig config = cluster.config();
        if (!ArgumentChecks.checked(() -> Engines.isDurable(config.engine()))) {
            throw new UsageException("The engine " + config.engine()
                    + " has fixed members, and picks its own leaders; use raft to change either.");
        }
        return config;
    }

    private static NodeName numbers(String name, ClusterConfig config) {
        NodeName numbers = ArgumentChecks.checked(() -> NodeName.parse(name));
        if (config.nodes(numbers.partition()).isEmpty()) {
            throw new UsageException("The cluster has no "
                    + NodeName.ofGroup(numbers.partition()).replace("the ", "") + ", so it cannot have " + name + ".");
        }
        return numbers;
    }

    /** Finds the node among the cluster's members or, failing that, in the file. */
    private static Node known(AdminOptions cluster, String name) {
        ClusterConfig config = changeable(cluster);
        return members(cluster, numbers(name, config).partition()).stream()
                .filter(member -> member.name().equals(name))
                .findFirst()
                .orElseGet(() -> ArgumentChecks.checked(() -> config.node(name)));
    }

    private static void requireNameUnused(AdminOptions cluster, Node node) {
        if (members(cluster, node.partition()).stream()
                .anyMatch(member -> member.replica() == node.replica() && !member.equals(node))) {
            throw new UsageException(
                    node.name() + " is a member at another address; use \"rookery member replace\", or another name.");
        }
    }

    private static void addToFile(AdminOptions cluster, Node node) {
        ClusterFileEditor.put(cluster.file, node);
        cluster.progress("Waiting for " + node.name()
                + ". Unless it runs, start it with this file and no data: " + Main.launcher() + " server --config "
                + InitCommand.shellWord(cluster.file.toString()) + " --node " + node.name());
    }

    private static List<Node> members(AdminOptions cluster, int partition) {
        return cluster.ask(admin -> admin.members(partition));
    }

    private static int print(AdminOptions cluster, List<Node> members) {
        return cluster.print(
                new Report(members.stream()
                        .map(node ->
                                new Member(node.name(), node.partition(), node.host(), node.port(), node.enginePort()))
                        .toList()),
                members.stream().map(ClusterFileEditor::line).collect(Collectors.joining(System.lineSeparator())));
    }
}
