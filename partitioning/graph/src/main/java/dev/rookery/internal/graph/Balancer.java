package dev.rookery.internal.graph;

import java.util.stream.IntStream;

/** Brings overloaded parts within their limits, at the least cost that it can find. */
final class Balancer {
    private final Assignment assignment;
    private final Graph graph;
    private final IndexedMaxHeap byRoom;

    private Balancer(Assignment assignment) {
        this.assignment = assignment;
        graph = assignment.graph;
        byRoom = new IndexedMaxHeap(assignment.partCount());
        for (int part = 0; part < assignment.partCount(); part++) {
            byRoom.put(part, (double) assignment.room(part));
        }
    }

    /** Moves vertices from overloaded parts to parts with room, starting with the least loss per unit of weight. */
    static void rebalance(Assignment assignment) {
        if (assignment.overload() > 0) {
            new Balancer(assignment).rebalance();
        }
    }

    private void rebalance() {
        IndexedMaxHeap candidates = new IndexedMaxHeap(graph.vertices());
        for (int v = 0; v < graph.vertices(); v++) {
            offer(v, candidates);
        }
        while (assignment.overload() > 0 && !candidates.isEmpty()) {
            int v = candidates.top();
            int to = destination(v);
            if (to == Assignment.NOWHERE) {
                candidates.remove(v);
            } else if (priority(v) < candidates.topKey()) {
                candidates.put(v, priority(v));
            } else {
                candidates.remove(v);
                move(v, to);
                for (int arc = graph.offsets[v]; arc < graph.offsets[v + 1]; arc++) {
                    offer(graph.targets[arc], candidates);
                }
            }
        }
    }

    private void offer(int v, IndexedMaxHeap candidates) {
        if (destination(v) != Assignment.NOWHERE) {
            candidates.put(v, priority(v));
        }
    }

    private int destination(int v) {
        boolean helps = assignment.room(assignment.parts[v]) < 0 && graph.weights[v] > 0;
        return helps ? assignment.bestMove(v, byRoom.top()) : Assignment.NOWHERE;
    }

    private double priority(int v) {
        double gain = (double) assignment.gain();
        return gain > 0 ? gain * graph.weights[v] : gain / graph.weights[v];
    }

    private void move(int v, int to) {
        int from = assignment.parts[v];
        assignment.move(v, to);
        byRoom.put(from, (double) assignment.room(from));
        byRoom.put(to, (double) assignment.room(to));
    }

    /** Gives each empty part the vertex with the least affinity to its own part, without emptying that part. */
    static void fillEmptyParts(Assignment assignment) {
        int[] empty = IntStream.range(0, assignment.partCount())
                .filter(part -> assignment.size(part) == 0)
                .toArray();
        if (empty.length == 0) {
            return;
        }
        IndexedMaxHeap loosest = new IndexedMaxHeap(assignment.parts.length);
        for (int v = 0; v < assignment.parts.length; v++) {
            loosest.put(v, (double) -assignment.affinity(v, assignment.parts[v]));
        }
        for (int filled = 0; filled < empty.length && !loosest.isEmpty(); ) {
            int v = loosest.top();
            loosest.remove(v);
            if (assignment.size(assignment.parts[v]) > 1) {
                assignment.move(v, empty[filled++]);
            }
        }
    }
}
