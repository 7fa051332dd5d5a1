package dev.rookery.internal.simulator;

import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a total order of all commands that respects each partition's order of conflicting commands, real time, and each
 * ordered client's own order. {@link SequentialReplay} checks the results against that order, and together they show
 * linearizability.
 */
final class LinearizationChecker {
    /** A command, or a point in real time if the invocation is null. */
    private static final class Vertex {
        final @Nullable Invocation invocation;
        final List<Vertex> before = new ArrayList<>();
        final List<Vertex> after = new ArrayList<>();
        int unordered;

        Vertex(@Nullable Invocation invocation) {
            this.invocation = invocation;
        }
    }

    private final List<Vertex> vertices = new ArrayList<>();
    private final Map<Long, Vertex> byCommand = new HashMap<>();

    private LinearizationChecker() {}

    static List<Invocation> of(ExecutionHistory history) {
        LinearizationChecker graph = new LinearizationChecker();
        history.orders().forEach(graph::addConflicts);
        graph.addRealTime(history.moments);
        graph.addClientOrder(history.requests);
        return graph.sorted();
    }

    private void addConflicts(Collection<ExecutionHistory.SequencedCommand> order) {
        Set<String> allKeys = new LinkedHashSet<>(List.of(""));
        order.forEach(sequenced -> allKeys.addAll(listedKeys(sequenced.footprint)));
        Map<String, Vertex> writers = new HashMap<>();
        Map<String, List<Vertex>> readers = new HashMap<>();
        Set<Long> seen = new HashSet<>();
        for (ExecutionHistory.SequencedCommand sequenced : order) {
            if (!seen.add(sequenced.invocation.seed())) {
                throw new Violation(ExecutionHistory.describe(sequenced.invocation) + " ran twice on "
                        + sequenced.node.name() + ".");
            }
            Vertex vertex = byCommand.computeIfAbsent(sequenced.invocation.seed(), unused -> add(sequenced.invocation));
            Footprint footprint = sequenced.footprint;
            int index = 0;
            for (String key : footprint.coversEverything() ? sequenced.keysAmong(allKeys) : listedKeys(footprint)) {
                List<Vertex> since = readers.computeIfAbsent(key, unused -> new ArrayList<>());
                link(writers.get(key), vertex);
                if (footprint.coversEverything() ? !footprint.isReadOnly() : footprint.writesKey(index++)) {
                    since.forEach(reader -> link(reader, vertex));
                    since.clear();
                    writers.put(key, vertex);
                } else {
                    since.add(vertex);
                }
            }
        }
    }

    private void addRealTime(List<ExecutionHistory.Moment> moments) {
        Vertex latest = null;
        for (ExecutionHistory.Moment moment : moments) {
            Vertex command = lastRunOf(moment.command());
            if (moment.returned()) {
                Vertex point = add(null);
                link(latest, point);
                link(command, point);
                latest = point;
            } else if (command != null) {
                link(latest, command);
            }
        }
    }

    private void addClientOrder(List<SimulatedCall> requests) {
        Map<SimulatedClient, Vertex> previous = new HashMap<>();
        for (SimulatedCall request : requests) {
            Vertex command = request.client.ordered && request.ran() ? lastRunOf(request.lastAttempt()) : null;
            if (command != null) {
                link(previous.put(request.client, command), command);
            }
        }
    }

    /** An attempt's earlier runs have needed more keys, and so had no effect. */
    private @Nullable Vertex lastRunOf(long attempt) {
        List<Long> runs = SimulatedCall.runsOf(attempt, byCommand::containsKey);
        return byCommand.get(runs.get(runs.size() - 1));
    }

    private List<Invocation> sorted() {
        List<Vertex> order = new ArrayList<>();
        vertices.stream().filter(vertex -> vertex.unordered == 0).forEach(order::add);
        for (int next = 0; next < order.size(); next++) {
            for (Vertex later : order.get(next).after) {
                if (--later.unordered == 0) {
                    order.add(later);
                }
            }
        }
        if (order.size() < vertices.size()) {
            throw new Violation(
                    "The history is not linearizable: each of these must come before the next, and the last before the first: "
                            + describe(cycle()) + ".");
        }
        return order.stream()
                .map(vertex -> vertex.invocation)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Finds a cycle by walking backwards: each vertex that could not be ordered has such a vertex before it. */
    private List<Vertex> cycle() {
        Set<Vertex> seen = new LinkedHashSet<>();
        Vertex at = firstUnordered(vertices);
        while (seen.add(at)) {
            at = firstUnordered(at.before);
        }
        List<Vertex> path = new ArrayList<>(seen);
        Collections.reverse(path);
        return path.subList(0, path.indexOf(at) + 1);
    }

    private Vertex add(@Nullable Invocation invocation) {
        Vertex vertex = new Vertex(invocation);
        vertices.add(vertex);
        return vertex;
    }

    private static void link(@Nullable Vertex earlier, Vertex later) {
        if (earlier != null) {
            earlier.after.add(later);
            later.before.add(earlier);
            later.unordered++;
        }
    }

    private static Vertex firstUnordered(List<Vertex> among) {
        return among.stream().filter(vertex -> vertex.unordered > 0).findFirst().orElseThrow();
    }

    private static List<String> listedKeys(Footprint footprint) {
        return IntStream.range(0, footprint.keyCount()).mapToObj(footprint::key).toList();
    }

    private static String describe(List<Vertex> cycle) {
        return MessageText.truncate(
                cycle.stream()
                        .map(vertex -> vertex.invocation)
                        .filter(Objects::nonNull)
                        .map(ExecutionHistory::describe)
                        .collect(Collectors.joining("; ")),
                2000);
    }
}
