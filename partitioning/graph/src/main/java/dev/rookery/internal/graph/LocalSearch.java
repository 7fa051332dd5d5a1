package dev.rookery.internal.graph;

/**
 * Lowers an assignment's cost in the manner of Fiduccia and Mattheyses: make the best move even if it loses, move no vertex
 * twice, and go back to the best state seen. Each search starts at one vertex and spreads to the neighbours of what it
 * moves, so it climbs out of one local minimum at a time. It never overloads a part.
 */
final class LocalSearch {
    private static final int ROUNDS = Integer.getInteger("rounds", 6);
    private static final int PATIENCE = Integer.getInteger("patience", 30);
    private static final int SEED = Integer.getInteger("seedloss", 50);
    private static final int DEPTH = Integer.getInteger("depth", 200);
    private static final int STOP = Integer.getInteger("stop", 500);

    private final Assignment assignment;
    private final Graph graph;
    private final Effort effort;
    private final Heap heap;
    private final int[] movedInRound;
    private final int[] moved;
    private final int[] origins;
    private int round;

    LocalSearch(Assignment assignment, Effort effort) {
        this.assignment = assignment;
        this.effort = effort;
        graph = assignment.graph;
        heap = new Heap(graph.vertices());
        movedInRound = new int[graph.vertices()];
        moved = new int[graph.vertices()];
        origins = new int[graph.vertices()];
    }

    void run(long budget) {
        long deadline = effort.steps() + budget;
        for (int i = 0; i < ROUNDS; i++) {
            long before = assignment.cost();
            round++;
            int[] seeds = assignment.candidates();
            effort.shuffle(seeds, 0, seeds.length);
            effort.spend(2L * seeds.length);
            for (int v : seeds) {
                if (movedInRound[v] != round && assignment.bestMove(v, Assignment.NOWHERE) != Assignment.NOWHERE) {
                    if (effort.steps() < deadline
                            ? -assignment.gain() * 100 <= assignment.ownBond * SEED
                            : assignment.gain() > 0) {
                        heap.put(v, (double) assignment.gain());
                        search(effort.steps() < deadline ? PATIENCE : 0);
                    }
                }
            }
            if ((before - assignment.cost()) * STOP <= Math.abs(before) || effort.steps() > deadline) {
                return;
            }
        }
    }

    private void search(int patience) {
        long bestCost = assignment.cost();
        long bestOverload = assignment.overload();
        int count = 0;
        int kept = 0;
        while (!heap.isEmpty() && count - kept <= patience) {
            int v = heap.top();
            int to = assignment.bestMove(v, Assignment.NOWHERE);
            if (to != Assignment.NOWHERE && assignment.gain() < heap.topKey()) {
                heap.put(v, (double) assignment.gain());
                continue;
            }
            heap.remove(v);
            if (to == Assignment.NOWHERE) {
                continue;
            }
            if ((assignment.cost() - assignment.gain() - bestCost) * 100.0
                    > (patience == 0 ? 0 : DEPTH) * (double) assignment.ownBond) {
                break;
            }
            int from = assignment.parts[v];
            moved[count] = v;
            origins[count++] = from;
            movedInRound[v] = round;
            assignment.move(v, to);
            if (assignment.overload() < bestOverload || assignment.cost() <= bestCost) {
                bestOverload = assignment.overload();
                bestCost = assignment.cost();
                kept = count;
            }
            for (int arc = graph.offsets[v]; arc < graph.offsets[v + 1]; arc++) {
                int u = graph.targets[arc];
                if (assignment.parts[u] != to
                        && movedInRound[u] != round
                        && assignment.bestMove(u, Assignment.NOWHERE) != Assignment.NOWHERE) {
                    heap.put(u, (double) assignment.gain());
                }
            }
        }
        heap.clear();
        while (count > kept) {
            count--;
            assignment.move(moved[count], origins[count]);
        }
    }
}
