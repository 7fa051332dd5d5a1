package dev.rookery.internal.graph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class AssignmentTest {
    @Test
    void theScoreAndTheGainsThatItKeepsAreThoseOfACountFromScratch() {
        for (int seed = 0; seed < 50; seed++) {
            Random random = new Random(seed * 1_000_003L);
            Graph graph = Graphs.random(random);
            int n = graph.vertices();
            Level level = new Level(
                    graph,
                    random.ints(n, -1, 4).toArray(),
                    random.longs(n, 0, 100).toArray());
            long[] limits = random.longs(4, 0, 1 + graph.totalWeight()).toArray();
            Assignment assignment = new Assignment(level, new int[n], limits, new StepBudget(0));
            for (int i = 0; i < 2 * n; i++) {
                int v = random.nextInt(n);
                int to = assignment.bestMove(v, random.nextInt(4));
                long expected = assignment.cost() - assignment.gain();
                if (to == Assignment.NOWHERE) {
                    assignment.move(v, (assignment.parts[v] + 1) % 4);
                } else {
                    assignment.move(v, to);
                    assertThat(assignment.cost()).as("seed %d", seed).isEqualTo(expected);
                }
            }

            assertThat(assignment.score())
                    .as("seed %d", seed)
                    .isEqualTo(new Assignment(level, assignment.parts, limits, new StepBudget(0)).score());
        }
    }
}
