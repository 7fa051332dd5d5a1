package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes the nodes of a cluster.yaml in place, and leaves its comments and all else as they are. */
final class ClusterFileEditor {
    private static final Pattern INITIAL_PARTITIONS = Pattern.compile("(?m)^ *[\"']?initial-partitions[\"']? *:");
    private static final Pattern INITIAL_PARTITIONS_COMMENT = Pattern.compile("(?m)^( *)# initial-partitions: \\d+$");
    private static final Pattern NODES = Pattern.compile("(?m)^( *)[\"']?nodes[\"']? *:");

    private ClusterFileEditor() {}

    static String line(Node node) {
        String host = node.host().contains(":") ? '"' + node.host() + '"' : node.host();
        return node.name() + ": {host: " + host + ", port: " + node.port() + ", engine-port: " + node.enginePort()
                + "}";
    }

    /** Adds the node to the file, replacing any node of the same name. */
    static void put(Path file, Node node) {
        ClusterConfig before = ArgumentChecks.config(file);
        if (!before.nodes().contains(node)) {
            List<Node> wanted = Stream.concat(without(before, node.name()).stream(), Stream.of(node))
                    .toList();
            Node neighbour = before.nodes(node.partition()).stream()
                    .filter(other -> other.replica() <= node.replica())
                    .reduce((first, last) -> last)
                    .orElse(before.nodes(node.partition()).get(0));
            edit(
                    file,
                    neighbour.name(),
                    found -> (neighbour.name().equals(node.name())
                                    ? ""
                                    : found.group().stripTrailing() + "\n") + found.group(1) + line(node) + "\n",
                    ArgumentChecks.checked(
                            () -> before.toBuilder().nodes(wanted).build()),
                    "write the line \"" + line(node) + "\" yourself");
        }
    }

    /** Adds the nodes of a new partition to the file. */
    static void add(Path file, List<Node> nodes) {
        ClusterConfig before = ArgumentChecks.config(file);
        Node neighbour = before.nodes().stream()
                .filter(node -> node.partition() != Node.ORACLE)
                .reduce((first, last) -> last)
                .orElseThrow();
        edit(
                file,
                neighbour.name(),
                found -> found.group().stripTrailing() + "\n"
                        + nodes.stream()
                                .map(node -> found.group(1) + line(node) + "\n")
                                .collect(Collectors.joining()),
                ArgumentChecks.checked(() -> before.toBuilder()
                        .nodes(Stream.concat(before.nodes().stream(), nodes.stream())
                                .toList())
                        .build()),
                "list the new nodes yourself");
    }

    /** Writes down the number of initial partitions, which is otherwise that of the listed ones. */
    static void keepInitialPartitions(Path file) {
        ClusterConfig before = ArgumentChecks.config(file);
        String line = "initial-partitions: " + before.initialPartitions();
        rewrite(file, text -> withLine(text, line), before, "write the line \"" + line + "\" yourself");
    }

    /** The line takes the place of the comment that {@code init} writes for it, or else goes before the nodes. */
    private static String withLine(String text, String line) {
        if (INITIAL_PARTITIONS.matcher(text).find()) {
            return text;
        }
        Matcher comment = INITIAL_PARTITIONS_COMMENT.matcher(text);
        return comment.find()
                ? comment.replaceFirst("$1" + line)
                : NODES.matcher(text).replaceFirst("$1" + line + "\n$0");
    }

    static void remove(Path file, String name) {
        ClusterConfig before = ArgumentChecks.config(file);
        List<Node> wanted = without(before, name);
        if (wanted.size() < before.nodes().size()) {
            edit(
                    file,
                    name,
                    found -> "",
                    ArgumentChecks.checked(
                            () -> before.toBuilder().nodes(wanted).build()),
                    "delete " + name + " from it yourself");
        }
    }

    private static List<Node> without(ClusterConfig config, String name) {
        return config.nodes().stream().filter(node -> !node.name().equals(name)).toList();
    }

    /** Rewrites a node's entry: its line and the following lines that are indented further. */
    private static void edit(
            Path file, String name, Function<MatchResult, String> change, ClusterConfig wanted, String advice) {
        Pattern entry = Pattern.compile("(?mi)^( +)[\"']?" + name + "[\"']? *:.*(?:\\R|\\z)(?:\\1 +.*(?:\\R|\\z))*");
        rewrite(
                file,
                text -> entry.matcher(text).replaceFirst(found -> Matcher.quoteReplacement(change.apply(found))),
                wanted,
                advice);
    }

    /** The file is replaced only if the result parses to the wanted nodes and initial partitions. */
    private static void rewrite(Path file, UnaryOperator<String> change, ClusterConfig wanted, String advice) {
        try {
            Path real = file.toRealPath();
            String before = Files.readString(real);
            String after = change.apply(before);
            if (after.equals(before) && ClusterConfig.load(real).nodes().equals(wanted.nodes())) {
                return;
            }
            Path draft = real.resolveSibling(real.getFileName() + ".new");
            try {
                Files.copy(real, draft, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
                Files.writeString(draft, after, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
                ClusterConfig written = ClusterConfig.load(draft);
                if (!written.nodes().equals(wanted.nodes())
                        || written.initialPartitions() != wanted.initialPartitions()) {
                    throw new CliException("The nodes in " + file + " are not one to a line; " + advice + ".");
                }
                Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new CliException("Cannot change " + file + " (" + DurableFiles.reason(e) + "); " + advice + ".");
        } catch (IllegalArgumentException e) {
            throw new CliException("Cannot change " + file + " (" + e.getMessage() + "); " + advice + ".");
        }
    }
}
