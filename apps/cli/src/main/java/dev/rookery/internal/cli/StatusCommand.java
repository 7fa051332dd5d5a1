package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.NodeStatus;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.util.MessageText;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "status",
        description = "Shows the status of every node. Exits with 0 if every partition can serve.",
        sortOptions = false)
final class StatusCommand implements Callable<Integer> {
    private static final long WATCH_MILLIS = 1000;
    private static final String CLEAR_SCREEN = "\033[H\033[2J";
    private static final String ROW = "%-8s %-9s %12s  %-16s  %s";

    private static final String PARTITION_ROW = "%-9s %17s %12s  %s";

    record Report(
            boolean canServe,
            boolean replicasAgree,
            long epoch,
            double multiPartitionShare,
            List<Partition> partitions,
            List<NodeStatus> nodes) {}

    record Partition(
            int partition,
            long keys,
            long commandsPerSecond,
            @Nullable String activeBuild) {}

    @Spec
    CommandSpec spec;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    @Option(names = "--watch", description = "Refreshes each second, without digests, until it gets a signal.")
    boolean watch;

    @Override
    public Integer call() throws InterruptedException {
        ClusterConfig config = ArgumentChecks.config(file);
        PrintWriter out = spec.commandLine().getOut();
        if (watch) {
            watch(config, out);
            return 0;
        }
        ClusterStatus status = ArgumentChecks.checked(() -> ClusterStatus.fetchWithDigests(config));
        print(status, out);
        if (!status.canServe()) {
            throw new CliException(whyNot(status));
        }
        return 0;
    }

    /** A digest reads the whole state, which is too much to do each second. */
    private void watch(ClusterConfig config, PrintWriter out) throws InterruptedException {
        while (!out.checkError()) {
            ClusterStatus status = ArgumentChecks.checked(() -> ClusterStatus.fetch(config));
            if (!json && CommandLine.Help.Ansi.AUTO.enabled()) {
                out.print(CLEAR_SCREEN);
            }
            print(status, out);
            if (!json) {
                out.println(status.canServe() ? "" : whyNot(status) + System.lineSeparator());
            }
            Thread.sleep(WATCH_MILLIS);
        }
    }

    private void print(ClusterStatus status, PrintWriter out) {
        List<Partition> partitions = status.byPartition().stream()
                .map(node -> new Partition(
                        node.partition(), node.keys(), Math.round(node.rates().commands()), node.activeBuild()))
                .toList();
        if (json) {
            out.println(Json.write(new Report(
                    status.canServe(),
                    status.replicasAgree(),
                    status.epoch(),
                    status.multiPartitionShare(),
                    partitions,
                    status.nodes())));
        } else {
            out.println(ROW.formatted("NODE", "STATE", "POSITION", "BUILD", "DIGEST"));
            status.nodes().forEach(node -> out.println(row(node)));
        }
        if (!json && !partitions.isEmpty()) {
            out.println();
            out.println(PARTITION_ROW.formatted("PARTITION", "KEYS", "COMMANDS/S", "ACTIVE BUILD"));
            partitions.forEach(one -> out.println(PARTITION_ROW.formatted(
                    one.partition(), one.keys(), one.commandsPerSecond(), activeBuild(one.activeBuild()))));
            out.printf(
                    Locale.ROOT,
                    "%nEpoch %d. Of the latest commands, %.1f%% spanned partitions.%n",
                    status.epoch(),
                    100 * status.multiPartitionShare());
        }
    }

    private static String row(NodeStatus node) {
        if (!node.up()) {
            return ROW.formatted(
                    node.name(),
                    "down",
                    "-",
                    "-",
                    "- " + MessageText.line(Objects.requireNonNullElse(node.problem(), "")));
        }

        return ROW.formatted(
                node.name(),
                state(node),
                node.position(),
                orDash(node.build()),
                MessageText.line(orDash(node.digest()) + (node.problem() == null ? "" : " " + node.problem())));
    }

    private static String state(NodeStatus node) {
        if (node.repairing()) {
            return "repairing";
        } else if (node.standby()) {
            return node.ready() ? "standby" : "joining";
        }
        return node.leader() ? "leader" : node.ready() ? "follower" : "joining";
    }

    static String activeBuild(@Nullable String build) {
        return build != null && BuildId.allowsAnySettings(HexFormat.fromHexDigitsToLong(build))
                ? build + " (any settings: they differ by node, and are not compared)"
                : orDash(build);
    }

    private static String orDash(@Nullable String text) {
        return Objects.requireNonNullElse(text, "-");
    }

    /** Explains why the first unavailable partition cannot serve. */
    private static String whyNot(ClusterStatus status) {
        int partition = status.partitions().stream()
                .filter(member -> !status.canServe(member))
                .findFirst()
                .orElseThrow();
        List<NodeStatus> group = status.nodes().stream()
                .filter(node -> node.partition() == partition)
                .toList();
        if (group.isEmpty()) {
            return "The cluster has a partition " + partition
                    + ", which this file lacks; use the file that lists its nodes.";
        }
        String down =
                group.stream().filter(node -> !node.up()).map(NodeStatus::name).collect(Collectors.joining(", "));
        Optional<NodeStatus> troubled = group.stream()
                .filter(node -> node.up() && node.problem() != null)
                .findFirst();
        if (down.isEmpty() && troubled.isPresent()) {
            return "Partition " + partition + " cannot serve. " + troubled.get().name() + " says: "
                    + troubled.get().problem();
        }
        if (group.stream().anyMatch(node -> node.leader() && node.standby())) {
            return "Partition " + partition
                    + " cannot serve until its leader has activated its build, or has handed over to"
                    + " a node of the active build; ask again in a moment"
                    + (down.isEmpty() ? "." : ", or start " + down + ".");
        }
        return "Partition " + partition + " cannot serve, as it lacks a leader with a majority; "
                + (down.isEmpty()
                        ? "all its nodes are up, so ask again in a moment, or read their logs."
                        : "start " + down + " with this file.");
    }
}
