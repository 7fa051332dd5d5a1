package dev.rookery.internal.graph;

import java.util.Arrays;

/**
 * For each boundary vertex, the weight of its edges into each part. A vertex is listed when it first has a neighbour in
 * another part, so on a mesh the table's size follows the cut and not the graph.
 */
final class BoundaryGains {
    /** The empty row that all unlisted vertices share. */
    static final int INTERIOR = 0;

    private final Graph graph;
    private final int[] parts;
    private final int partCount;
    private final EdgeWeightAccumulator edgeWeights;
    private final int[] rows;
    private final int[] listed;
    private int listedCount;

    // A row is a count, and that many pairs of a part and a weight. It has space for the most that its vertex can need.
    private int[] cells = new int[64];
    private int cellsEnd = 1;

    /** Keeps {@code parts}, and reads the array whenever it lists a vertex. */
    BoundaryGains(Graph graph, int[] parts, int partCount) {
        this.graph = graph;
        this.parts = parts;
        this.partCount = partCount;
        edgeWeights = new EdgeWeightAccumulator(partCount);
        rows = new int[parts.length];
        listed = new int[parts.length];
    }

    int[] listed() {
        return Arrays.copyOf(listed, listedCount);
    }

    int row(int v) {
        return rows[v];
    }

    int size(int row) {
        return cells[row];
    }

    int part(int row, int index) {
        return cells[row + 1 + 2 * index];
    }

    int weight(int row, int index) {
        return cells[row + 2 + 2 * index];
    }

    /** The weight of a vertex's edges into a part. The vertex need not be listed. */
    int weightInto(int v, int part) {
        int row = rows[v];
        if (row == INTERIOR) {
            return part == parts[v] ? graph.weightOfEdges(v) : 0;
        }
        for (int i = 0; i < size(row); i++) {
            if (part(row, i) == part) {
                return weight(row, i);
            }
        }
        return 0;
    }

    void list(int v) {
        if (rows[v] != INTERIOR) {
            return;
        }
        int row = cellsEnd;
        cellsEnd += 1 + 2 * Math.min(graph.degree(v), partCount);
        if (cellsEnd > cells.length) {
            long most = 1 + parts.length + 2 * Math.min(2L * graph.edges(), (long) parts.length * partCount);
            cells = Arrays.copyOf(cells, (int) Math.min(most, 4L * cellsEnd));
        }
        edgeWeights.addNeighbors(graph, v, parts);
        cells[row] = edgeWeights.size();
        for (int i = 0; i < edgeWeights.size(); i++) {
            cells[row + 1 + 2 * i] = edgeWeights.label(i);
            cells[row + 2 + 2 * i] = edgeWeights.weightOf(edgeWeights.label(i));
        }
        edgeWeights.clear();
        listed[listedCount++] = v;
        rows[v] = row;
    }

    /** Updates the table after a move. {@code parts} must already hold the vertex's new part. */
    void moved(int v, int from) {
        list(v);
        for (int arc = graph.offsets[v], end = graph.offsets[v + 1]; arc < end; arc++) {
            int neighbor = graph.targets[arc];
            if (rows[neighbor] == INTERIOR) {
                list(neighbor);
            } else {
                shift(rows[neighbor], from, parts[v], graph.arcWeights[arc]);
            }
        }
    }

    private void shift(int row, int from, int to, int weight) {
        int end = row + 1 + 2 * cells[row];
        int at = row + 1;
        while (cells[at] != from) {
            at += 2;
        }
        cells[at + 1] -= weight;
        if (cells[at + 1] == 0) {
            end -= 2;
            cells[at] = cells[end];
            cells[at + 1] = cells[end + 1];
            cells[row]--;
        }
        for (at = row + 1; at < end; at += 2) {
            if (cells[at] == to) {
                cells[at + 1] += weight;
                return;
            }
        }
        cells[end] = to;
        cells[end + 1] = weight;
        cells[row]++;
    }
}
