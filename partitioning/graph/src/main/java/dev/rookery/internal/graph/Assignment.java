package dev.rookery.internal.graph;

/** A partition of one level while it is being refined. It keeps its score, and the gain of each move, up to date. */
final class Assignment {
    static final int NOWHERE = -1;

    final Level level;
    final Graph graph;
    final int[] parts;
    private final StepBudget budget;
    private final BoundaryGains boundary;
    private final long[] room;
    private final int[] sizes;
    private long overload;
    private long cost;
    private int away;

    // Results of the last bestMove call. They are fields so that the innermost loops allocate no object.
    private long sourceAffinity;
    private long targetAffinity;

    /** Takes ownership of {@code parts}, and modifies the array. */
    Assignment(Level level, int[] parts, long[] limits, StepBudget budget) {
        this.level = level;
        this.parts = parts;
        this.budget = budget;
        graph = level.graph;
        boundary = new BoundaryGains(graph, parts, limits.length);
        room = limits.clone();
        sizes = new int[limits.length];
        long cutArcs = 0;
        for (int v = 0; v < parts.length; v++) {
            addRoom(parts[v], -graph.weights[v]);
            sizes[parts[v]]++;
            long outside = graph.cutAt(v, parts);
            if (outside > 0) {
                boundary.list(v);
                cutArcs += outside;
            }
            if (level.isAway(v, parts[v])) {
                boundary.list(v);
                cost += level.homeAffinity(v, level.home(v));
                away++;
            }
            budget.spend(1 + graph.degree(v));
        }
        cost += cutArcs / 2;
    }

    Score score() {
        return new Score(overload, cost, away);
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

    /** A new array with every vertex that could gain by a move, and possibly other vertices. */
    int[] candidates() {
        return boundary.listed();
    }

    /**
     * A vertex's affinity to a part: the weight of its edges into the part, plus its move cost if the part is its home.
     */
    long affinity(int v, int part) {
        return boundary.weightInto(v, part) + level.homeAffinity(v, part);
    }

    /**
     * The best part with room among the parts of the vertex's neighbours, its home and {@code fallback}, or else
     * {@link #NOWHERE}. The last vertex of a part never moves.
     */
    int bestMove(int v, int fallback) {
        int own = parts[v];
        long weight = graph.weights[v];
        int row = boundary.row(v);
        int best = NOWHERE;
        long here = row == BoundaryGains.INTERIOR ? affinity(v, own) : 0;
        long there = -1;
        if (level.isAway(v, own) && room[level.home(v)] >= weight) {
            best = level.home(v);
            there = level.homeAffinity(v, best);
        } else if (row != BoundaryGains.INTERIOR) {
            here = level.homeAffinity(v, own);
        }
        int size = boundary.size(row);
        for (int i = 0; i < size; i++) {
            int part = boundary.part(row, i);
            long affinity = boundary.weight(row, i) + level.homeAffinity(v, part);
            if (part == own) {
                here = affinity;
            } else if (affinity >= there && room[part] >= weight && (affinity > there || room[part] > room[best])) {
                best = part;
                there = affinity;
            }
        }
        if (best == NOWHERE && fallback != NOWHERE && fallback != own && room[fallback] >= weight) {
            best = fallback;
            there = 0;
        }
        sourceAffinity = here;
        targetAffinity = there;
        budget.spend(1 + size);
        return sizes[own] == 1 ? NOWHERE : best;
    }

    /** The gain of the move that {@link #bestMove} last found. */
    long gain() {
        return targetAffinity - sourceAffinity;
    }

    /** The affinity to its current part that the vertex would lose by that move. */
    long affinityLost() {
        return sourceAffinity;
    }

    void move(int v, int to) {
        int from = parts[v];
        cost += affinity(v, from) - affinity(v, to);
        away += (level.isAway(v, to) ? 1 : 0) - (level.isAway(v, from) ? 1 : 0);
        parts[v] = to;
        sizes[from]--;
        sizes[to]++;
        addRoom(from, graph.weights[v]);
        addRoom(to, -graph.weights[v]);
        boundary.moved(v, from);
        budget.spend(StepBudget.VISIT + 3L * graph.degree(v));
    }

    /** Raises every part's limit, or lowers it if the amount is negative. */
    void addRoom(long more) {
        for (int part = 0; part < room.length; part++) {
            addRoom(part, more);
        }
    }

    private void addRoom(int part, long more) {
        overload -= Math.max(0, -room[part]);
        room[part] += more;
        overload += Math.max(0, -room[part]);
    }
}
