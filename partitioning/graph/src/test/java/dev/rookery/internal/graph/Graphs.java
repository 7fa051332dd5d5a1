package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Graphs whose best cuts are known, and random ones. */
final class Graphs {
    private Graphs() {}

    static Graph grid(int side) {
        GraphBuilder builder = Graph.builder().addVertices(side * side, 1);
        for (int v = 0; v < side * side; v++) {
            if (v % side + 1 < side) {
                builder.addEdge(v, v + 1, 1);
            }
            if (v + side < side * side) {
                builder.addEdge(v, v + side, 1);
            }
        }
        return builder.build();
    }

    /** Vertex v is in clique {@code v % count}. One edge joins each clique to the next. */
    static GraphBuilder ringOfCliques(int count, int size, int weight) {
        GraphBuilder builder = Graph.builder().addVertices(count * size, 1);
        for (int v = 0; v < count * size; v++) {
            for (int u = v % count; u < v; u += count) {
                builder.addEdge(u, v, weight);
            }
        }
        for (int v = 0; v < count; v++) {
            builder.addEdge(v, count + (v + 1) % count, weight);
        }
        return builder;
    }

    static Graph weighing(long... weights) {
        GraphBuilder builder = Graph.builder();
        Arrays.stream(weights).forEach(builder::addVertex);
        return builder.addGroup(IntStream.range(0, weights.length).toArray(), 1).build();
    }

    /** From dust to dense, with hubs, and with weights that are equal, 0 or far apart. */
    static Graph random(Random random) {
        int vertices = random.nextInt(1 << random.nextInt(10));
        int spread = random.nextBoolean() ? 0 : random.nextInt(31);
        GraphBuilder builder = Graph.builder();
        for (int v = 0; v < vertices; v++) {
            builder.addVertex(spread == 0 ? 1 : random.nextInt(1 << random.nextInt(spread + 1)));
        }
        for (int edges = vertices * random.nextInt(5); edges > 0; edges--) {
            builder.addEdge(
                    random.nextInt(vertices), random.nextInt(1 + random.nextInt(vertices)), 1 + random.nextInt(100));
        }
        return builder.build();
    }
}
