package dev.rookery.internal.graph.file;

import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Reads METIS's format. Memory use depends on what the file holds, not on what its header claims. */
final class MetisReader {
    record Header(
            long line, int fields, int vertices, int edges, boolean sizes, boolean weights, boolean edgeWeights) {}

    private final NumberScanner fields;
    private final Header header;
    private final GraphBuilder builder = Graph.builder();
    private long[] lines = new long[16];
    private int[] offsets = new int[17];

    // The neighbour in the high half and the edge's weight in the low half, sorted within each vertex.
    private long[] arcs = new long[16];

    private MetisReader(NumberScanner fields, Header header) {
        this.fields = fields;
        this.header = header;
    }

    static GraphFile read(NumberScanner fields) throws IOException, BadGraphException {
        Header header = header(fields);
        Graph graph = new MetisReader(fields, header).graph();
        return new GraphFile(
                GraphFormat.METIS,
                graph,
                LongStream.rangeClosed(1, header.vertices()).toArray());
    }

    static Header header(NumberScanner fields) throws IOException, BadGraphException {
        if (!fields.nextFilledLine()) {
            throw fields.bad("the header is missing; it gives the numbers of vertices and edges");
        }
        long vertices = fields.next("the number of vertices", 0, Graph.MAX_VERTICES);
        long edges = fields.next("the number of edges", 0, Math.min(Graph.MAX_EDGES, vertices * (vertices - 1) / 2));
        int count = fields.hasNext() ? 3 : 2;
        long code = count == 3 ? fields.next("the format code", 0, 111) : 0;
        if (code % 10 > 1 || code / 10 % 10 > 1) {
            throw fields.bad("the format code must have only the digits 0 and 1, and is " + code);
        }
        if (fields.hasNext()) {
            count++;
            long constraints = fields.next("the number of weights of a vertex", 0, Long.MAX_VALUE);
            if (constraints > 1) {
                throw fields.bad("only one constraint is supported, and the header gives each vertex " + constraints
                        + " weights");
            }
        }
        if (fields.hasNext()) {
            throw fields.bad("the header has more than four fields");
        }
        return new Header(
                fields.line(), count, (int) vertices, (int) edges, code >= 100, code / 10 % 10 == 1, code % 10 == 1);
    }

    private Graph graph() throws IOException, BadGraphException {
        for (int v = 0; v < header.vertices(); v++) {
            if (!fields.nextLine()) {
                throw fields.bad("the file ends after " + v + " of the header's " + header.vertices()
                        + " vertices; one without neighbours needs a line too");
            }
            readVertex(v);
        }
        if (fields.nextFilledLine()) {
            throw fields.bad("there are more lines than the header's " + header.vertices()
                    + " vertices; an empty line counts as one without neighbours");
        }
        for (int v = 0; v < header.vertices(); v++) {
            addEdges(v);
        }
        int edges = offsets[header.vertices()] / 2;
        if (edges != header.edges()) {
            throw fields.bad(header.line(), "the header says " + header.edges() + " edges, but the file has " + edges);
        }
        return builder.build();
    }

    private void readVertex(int v) throws IOException, BadGraphException {
        if (v == lines.length) {
            lines = Arrays.copyOf(lines, 2 * v);
            offsets = Arrays.copyOf(offsets, 2 * v + 1);
        }
        lines[v] = fields.line();
        if (header.sizes()) {
            fields.next("the vertex's size", 0, Long.MAX_VALUE);
        }
        builder.addVertex(header.weights() ? fields.next("the vertex's weight", 0, Integer.MAX_VALUE) : 1);
        int end = offsets[v];
        while (fields.hasNext()) {
            long neighbor = fields.next("a neighbour", 1, header.vertices()) - 1;
            if (neighbor == v) {
                throw fields.bad("vertex " + (v + 1) + " lists itself");
            }
            long weight = header.edgeWeights() ? fields.next("an edge's weight", 1, Integer.MAX_VALUE) : 1;
            if (end == 2 * Graph.MAX_EDGES) {
                throw fields.bad("there are more than " + Graph.MAX_EDGES + " edges");
            }
            if (end == arcs.length) {
                arcs = Arrays.copyOf(arcs, 2 * end);
            }
            arcs[end++] = neighbor << 32 | weight;
        }
        offsets[v + 1] = end;
        Arrays.sort(arcs, offsets[v], end);
        for (int arc = offsets[v] + 1; arc < end; arc++) {
            if (neighbor(arc) == neighbor(arc - 1)) {
                throw fields.bad("vertex " + (v + 1) + " lists " + (neighbor(arc) + 1) + " twice");
            }
        }
    }

    /** Each edge must be listed at both its ends, with the same weight. */
    private void addEdges(int v) throws BadGraphException {
        for (int arc = offsets[v]; arc < offsets[v + 1]; arc++) {
            int u = neighbor(arc);
            // No weight is 0, so the search misses, and its insertion point is the reverse arc.
            int back = -1 - Arrays.binarySearch(arcs, offsets[u], offsets[u + 1], (long) v << 32);
            if (back == offsets[u + 1] || neighbor(back) != v) {
                throw fields.bad(
                        lines[v],
                        "vertex " + (v + 1) + " lists " + (u + 1) + ", but vertex " + (u + 1) + " on line " + lines[u]
                                + " does not list " + (v + 1));
            }
            if (weight(back) != weight(arc)) {
                throw fields.bad(
                        lines[v],
                        "the edge between " + (v + 1) + " and " + (u + 1) + " has weight " + weight(arc) + " here and "
                                + weight(back) + " on line " + lines[u]);
            }
            if (v < u) {
                builder.addEdge(v, u, weight(arc));
            }
        }
    }

    private int neighbor(int arc) {
        return (int) (arcs[arc] >>> 32);
    }

    private int weight(int arc) {
        return (int) arcs[arc];
    }
}
