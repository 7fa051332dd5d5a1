package dev.rookery.internal.cli;

import dev.rookery.Admin;
import dev.rookery.Node;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

@CommandLine.Command(
        name = "snapshot",
        description = "Makes every replica write a snapshot now, and waits.",
        sortOptions = false)
final class SnapshotCommand implements Callable<Integer> {
    record Saved(String name, long position) {}

    record Report(List<Saved> nodes) {}

    @Mixin
    final AdminOptions cluster = new AdminOptions();

    @Override
    public Integer call() {
        SortedMap<String, Long> positions = cluster.ask(Admin::snapshot);
        List<Saved> saved = positions.entrySet().stream()
                .map(node -> new Saved(node.getKey(), node.getValue()))
                .toList();
        cluster.print(
                new Report(saved),
                saved.stream()
                        .map(node -> node.name() + " has a snapshot at position " + node.position() + ".")
                        .collect(Collectors.joining(System.lineSeparator())));
        String missing = cluster.config().nodes().stream()
                .map(Node::name)
                .filter(name -> !positions.containsKey(name))
                .collect(Collectors.joining(", "));
        if (!missing.isEmpty()) {
            throw new CliException("No snapshot was written by " + missing + ", which did not answer.");
        }
        return 0;
    }
}
