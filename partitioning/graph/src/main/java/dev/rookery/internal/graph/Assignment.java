package dev.rookery.internal.graph;

import java.util.Arrays;

/** A partition of one level while it is being improved. It knows its score, and what each move would gain. */
final class Assignment {
    static final int NOWHERE = -1;

    final Level level;
    final Graph graph;
    final int[] parts;
    private final Effort effort;
    private final long[] room;
    private final int[] sizes;
    private long overload;
    private long cost;
    private long gain;

    // A vertex's row holds a count, then that many pairs of a part and the weight of the vertex's edges into it. Rows
    // are
    // made when first needed, so a mesh has them only along its cut. 0 stands for no row.
    private final int[] rowOf;
    private int[] rows = new int[64];
    private int rowsEnd = 1;
    private final Tally tally;

    // Those with a row, in the order of the rows. Every vertex that could gain by a move is among them.
    private final int[] candidates;
    private int candidateCount;

    /** Takes over {@code parts}. */
    Assignment(Level level, int[] parts, long[] limits, Effort effort) {
        this.level = level;
        this.parts = parts;
        this.effort = effort;
        graph = level.graph;
        room = limits.clone();
        sizes = new int[limits.length];
        rowOf = new int[parts.length];
        candidates = new int[parts.length];
        tally = new Tally(limits.length);
        long cutArcs = 0;
        for (int v = 0; v < parts.length; v++) {
            int part = parts[v];
            room[part] -= graph.weights[v];
            sizes[part]++;
            int outside = 0;
            for (int arc = graph.offsets[v], end = graph.offsets[v + 1]; arc < end; arc++) {
                outside += parts[graph.targets[arc]] == part ? 0 : graph.arcWeights[arc];
            }
            if (outside > 0 || (level.home(v) != Partitioner.UNPLACED && level.home(v) != part)) {
                row(v);
            }
            cutArcs += outside;
            cost -= level.pull(v, part);
        }
        cost += cutArcs / 2;
        for (long left : room) {
            overload += Math.max(0, -left);
        }
        effort.spend(graph.size());
    }

    Score score() {
        return new Score(overload, cost);
    }

    long overload() {
        return overload;
    }

    long cost() {
        return cost;
    }

    int partCount() {
        return room.length;
    }

    /** The weight that a part can still take; negative if it is overloaded. */
    long room(int part) {
        return room[part];
    }

    int size(int part) {
        return sizes[part];
    }

    /** A copy of the vertices that are or were on the boundary, or near it. */
    int[] candidates() {
        return Arrays.copyOf(candidates, candidateCount);
    }

    /**
     * The best part with room among those of the vertex's neighbours, its home and {@code fallback}, or else {@link
     * #NOWHERE}. The last vertex of a part stays. {@link #gain} then tells what the move would gain.
     */
    int bestMove(int v, int fallback) {
        int row = row(v);
        int own = parts[v];
        long weight = graph.weights[v];
        int home = level.home(v);
        int best = NOWHERE;
        long bestBond = -1;
        long ownBond = level.pull(v, own);
        if (home != Partitioner.UNPLACED && home != own && room[home] >= weight) {
            best = home;
            bestBond = level.pull(v, home);
        }
        for (int at = row + 1, end = at + 2 * rows[row]; at < end; at += 2) {
            int part = rows[at];
            long bond = rows[at + 1];
            if (part == own) {
                ownBond += bond;
                continue;
            }
            if (part == home) {
                bond += level.pull(v, home);
            }
            if (bond >= bestBond && room[part] >= weight && (bond > bestBond || room[part] > room[best])) {
                best = part;
                bestBond = bond;
            }
        }
        if (best == NOWHERE && fallback != NOWHERE && fallback != own && room[fallback] >= weight) {
            best = fallback;
            bestBond = 0;
        }
        gain = bestBond - ownBond;
        this.ownBond = ownBond;
        return sizes[own] == 1 ? NOWHERE : best;
    }

    long ownBond;

    long gain() {
        return gain;
    }

    /** What ties a vertex to a part: its edges into it, and the pull of its home. */
    long bond(int v, int part) {
        int row = row(v);
        for (int at = row + 1, end = at + 2 * rows[row]; at < end; at += 2) {
            if (rows[at] == part) {
                return rows[at + 1] + level.pull(v, part);
            }
        }
        return level.pull(v, part);
    }

    void move(int v, int to) {
        int from = parts[v];
        cost += bond(v, from) - bond(v, to);
        parts[v] = to;
        sizes[from]--;
        sizes[to]++;
        addRoom(from, graph.weights[v]);
        addRoom(to, -graph.weights[v]);
        for (int arc = graph.offsets[v], end = graph.offsets[v + 1]; arc < end; arc++) {
            int neighbor = graph.targets[arc];
            if (rowOf[neighbor] == 0) {
                row(neighbor);
            } else {
                shift(rowOf[neighbor], from, to, graph.arcWeights[arc]);
            }
        }
        effort.spend(4 + 4L * graph.degree(v));
    }

    void addRoom(int part, long more) {
        overload -= Math.max(0, -room[part]);
        room[part] += more;
        overload += Math.max(0, -room[part]);
    }

    private void shift(int row, int from, int to, int weight) {
        int end = row + 1 + 2 * rows[row];
        int at = row + 1;
        while (rows[at] != from) {
            at += 2;
        }
        rows[at + 1] -= weight;
        if (rows[at + 1] == 0) {
            end -= 2;
            rows[at] = rows[end];
            rows[at + 1] = rows[end + 1];
            rows[row]--;
        }
        for (at = row + 1; at < end; at += 2) {
            if (rows[at] == to) {
                rows[at + 1] += weight;
                return;
            }
        }
        rows[end] = to;
        rows[end + 1] = weight;
        rows[row]++;
    }

    private int row(int v) {
        return rowOf[v] != 0 ? rowOf[v] : newRow(v);
    }

    private int newRow(int v) {
        int row = rowsEnd;
        rowsEnd += 1 + 2 * Math.min(graph.degree(v), room.length);
        if (rowsEnd > rows.length) {
            long most = 1 + parts.length + 2 * Math.min(2L * graph.edges(), (long) parts.length * room.length);
            rows = Arrays.copyOf(rows, (int) Math.min(most, 2L * rowsEnd));
        }
        tally.addNeighbors(graph, v, parts);
        rows[row] = tally.size();
        for (int i = 0; i < tally.size(); i++) {
            rows[row + 1 + 2 * i] = tally.label(i);
            rows[row + 2 + 2 * i] = tally.weightOf(tally.label(i));
        }
        tally.clear();
        effort.spend(1 + graph.degree(v));
        candidates[candidateCount++] = v;
        rowOf[v] = row;
        return row;
    }
}
