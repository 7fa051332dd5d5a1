package dev.rookery.internal.graph;

import static dev.rookery.internal.graph.Assignment.NOWHERE;

/**
 * Fiduccia-Mattheyses (FM) refinement, which lowers an assignment's cost: make the best move even if its gain is
 * negative, move no vertex twice, and roll back to the best state seen. Each search starts at one vertex and spreads to
 * the neighbours of the vertices that it moves, so it climbs out of one local minimum at a time. It never overloads a
 * part.
 */
final class FmRefinement {
    private static final int MAX_ROUNDS = 6;
    private static final int MAX_LOSING_MOVES = 20;

    /** A round that gains less than this share of the cost is the last. */
    private static final double MIN_PROGRESS = 0.002;

    private final Assignment assignment;
    private final Graph graph;
    private final StepBudget budget;
    private final IndexedMaxHeap heap;
    private final int[] movedInRound;
    private final int[] moved;
    private final int[] origins;
    private int round;

    FmRefinement(Assignment assignment, StepBudget budget) {
        this.assignment = assignment;
        this.budget = budget;
        graph = assignment.graph;
        heap = new IndexedMaxHeap(graph.vertices());
        movedInRound = new int[graph.vertices()];
        moved = new int[graph.vertices()];
        origins = new int[graph.vertices()];
    }

    /**
     * Once the steps are spent, the current round ends with moves of non-negative gain only. So 0 gives one greedy
     * round.
     */
    void run(long steps) {
        long deadline = budget.steps() + steps;
        for (int i = 0; i < MAX_ROUNDS; i++) {
            long before = assignment.cost();
            round++;
            int[] starts = assignment.candidates();
            budget.shuffle(starts, 0, starts.length);
            for (int v : starts) {
                if (canMove(v)) {
                    boolean climb = budget.steps() < deadline;
                    // Do not start at a vertex with over twice as much affinity to its own part as to any other.
                    if (-assignment.gain() <= (climb ? assignment.affinityLost() / 2 : 0)) {
                        search(v, climb);
                    }
                }
            }
            if (before - assignment.cost() <= MIN_PROGRESS * before || budget.steps() >= deadline) {
                return;
            }
        }
    }

    private boolean canMove(int v) {
        return movedInRound[v] != round && assignment.bestMove(v, NOWHERE) != NOWHERE;
    }

    private void search(int start, boolean climb) {
        Score best = assignment.score();
        int count = 0;
        int kept = 0;
        heap.put(start, (double) assignment.gain());
        while (!heap.isEmpty() && count - kept <= MAX_LOSING_MOVES) {
            int v = heap.top();
            int to = assignment.bestMove(v, NOWHERE);
            if (to == NOWHERE) {
                heap.remove(v);
            } else if (assignment.gain() < heap.topKey()) {
                // A heap key goes stale when a part fills up, or when a neighbour moves into the vertex's part.
                heap.put(v, (double) assignment.gain());
            } else if (assignment.cost() - assignment.gain() > best.cost() + (climb ? assignment.affinityLost() : 0)) {
                // The loss so far is more than a move of this size could win back.
                break;
            } else {
                heap.remove(v);
                moved[count] = v;
                origins[count++] = assignment.parts[v];
                move(v, to);
                if (!best.beats(assignment.score())) {
                    best = assignment.score();
                    kept = count;
                }
            }
        }
        heap.clear();
        while (count > kept) {
            count--;
            assignment.move(moved[count], origins[count]);
        }
    }

    private void move(int v, int to) {
        movedInRound[v] = round;
        assignment.move(v, to);
        for (int arc = graph.offsets[v]; arc < graph.offsets[v + 1]; arc++) {
            int neighbor = graph.targets[arc];
            if (assignment.parts[neighbor] != to && canMove(neighbor)) {
                heap.put(neighbor, (double) assignment.gain());
            }
        }
    }
}
