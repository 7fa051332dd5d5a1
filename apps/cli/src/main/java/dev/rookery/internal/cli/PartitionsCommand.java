package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.ByzantineSettings;
import dev.rookery.internal.config.SizeLimits;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Each change is made in the cluster and in cluster.yaml, and can be run again if it is interrupted. */
@CommandLine.Command(
        name = "partitions",
        description = "Adds and removes partitions of a running cluster.",
        synopsisSubcommandLabel = "COMMAND")
final class PartitionsCommand {
    record Report(int partition, List<String> nodes) {}

    @CommandLine.Command(
            name = "add",
            description = "Waits for you to start a new partition's nodes, and gives it its share of the keys.",
            sortOptions = false)
    int add(
            @Parameters(paramLabel = "N", description = "A partition number that the cluster has never used.")
                    int partition,
            @Mixin AdminOptions cluster,
            @Option(
                            names = "--base-port",
                            paramLabel = "N",
                            description =
                                    "Adds the partition's nodes to the file, on the first partition's hosts, with two ports each starting at N. Without this option, add them yourself.")
                    @Nullable
                    Integer basePort) {
        ArgumentChecks.inRange("The partition's number", partition, 0, SizeLimits.MAX_PARTITIONS - 1);
        ClusterConfig config = resizable(cluster);
        boolean unlisted = config.nodes(partition).isEmpty();
        if (unlisted) {
            if (basePort == null) {
                throw new UsageException("The file lists no node of partition " + partition + "; add p" + partition
                        + "r0 and the others to it, with \"initial-partitions: " + config.initialPartitions()
                        + "\", or give --base-port.");
            }
            List<Node> like = config.nodes(config.nodes().get(0).partition());
            ArgumentChecks.inRange("--base-port", basePort, 1, 65_536 - 2 * like.size());
            ClusterFileEditor.keepInitialPartitions(cluster.file);
            ClusterFileEditor.add(
                    cluster.file,
                    IntStream.range(0, like.size())
                            .mapToObj(i ->
                                    new Node(partition, i, like.get(i).host(), basePort + 2 * i, basePort + 2 * i + 1))
                            .toList());
        }
        List<String> nodes = names(cluster, partition);
        cluster.progress("Waiting for partition " + partition
                + ". Unless they run, start its nodes with this file and no data:");
        nodes.forEach(node -> cluster.progress("  " + Main.launcher() + " server --config "
                + InitCommand.shellWord(cluster.file.toString()) + " --node " + node));
        try {
            cluster.execute(admin -> admin.addPartition(partition));
        } catch (UsageException refused) {
            nodes.stream().filter(node -> unlisted).forEach(node -> ClusterFileEditor.remove(cluster.file, node));
            throw refused;
        }
        return cluster.print(new Report(partition, nodes), "Partition " + partition + " has its share of the keys.");
    }

    @CommandLine.Command(
            name = "remove",
            description = "Moves a partition's keys to the others, retires it, and takes its nodes out of the file.",
            sortOptions = false)
    int remove(
            @Parameters(paramLabel = "N", description = "The partition.") int partition, @Mixin AdminOptions cluster) {
        List<String> nodes =
                resizable(cluster).nodes(partition).stream().map(Node::name).toList();
        cluster.execute(admin -> admin.removePartition(partition));
        ClusterFileEditor.keepInitialPartitions(cluster.file);
        nodes.forEach(node -> ClusterFileEditor.remove(cluster.file, node));
        return cluster.print(
                new Report(partition, nodes),
                "Partition " + partition + " is out of the cluster. Stop " + String.join(", ", nodes) + " now.");
    }

    private static List<String> names(AdminOptions cluster, int partition) {
        return cluster.config().nodes(partition).stream().map(Node::name).toList();
    }

    private static ClusterConfig resizable(AdminOptions cluster) {
        ClusterConfig config = cluster.config();
        return ArgumentChecks.checked(() -> {
            ByzantineSettings.refuse(config, "changes of partitions");
            return config;
        });
    }
}
