package dev.rookery.internal.graph;

import static dev.rookery.internal.graph.Partitioner.UNPLACED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RepartitioningTest {
    private static final Graph CLIQUES = Graphs.ringOfCliques(12, 20, 1).build();

    /** Three neighbouring cliques in each part. */
    private static final int[] BEST =
            IntStream.range(0, 240).map(v -> v % 12 / 3).toArray();

    private final Partitioner partitioner = Partitioner.multilevel();

    @Test
    void nothingMovesForNoGainEvenIfMovingIsFree() throws Exception {
        assertThat(repartition(4, BEST, 0).toArray()).isEqualTo(BEST);
    }

    @Test
    void aVertexMovesOnlyIfItGainsMoreThanItCosts() throws Exception {
        int[] current = BEST.clone();
        current[120] = 1;

        assertThat(repartition(4, current, 18).toArray()).isEqualTo(BEST);
        assertThat(repartition(4, current, 19).toArray()).isEqualTo(current);
    }

    @Test
    void newVerticesJoinTheirNeighboursAndMoveNoOther() throws Exception {
        int[] current = BEST.clone();
        Arrays.fill(current, 120, 240, UNPLACED);

        assertThat(repartition(4, current, 1000).toArray()).isEqualTo(BEST);
    }

    @Test
    void aDrainedPartIsEmptiedCliqueByCliqueAndTheOthersStay() throws Exception {
        Partition after = repartition(3, BEST, 1000);

        assertThat(moved(BEST, after)).isEqualTo(60);
        assertThat(after.cut()).isLessThanOrEqualTo(5);
    }

    @Test
    void newPartsTakeNoMoreThanTheirShare() throws Exception {
        Partition after = repartition(6, BEST, 1);

        assertThat(moved(BEST, after)).isEqualTo(80);
        assertThat(after.cut()).isLessThanOrEqualTo(8);
    }

    @Test
    void aPlacementThatIgnoresTheGraphIsGivenUp() throws Exception {
        int[] striped = IntStream.range(0, 240).map(v -> v / 60).toArray();

        assertThat(repartition(4, striped, 1).cut()).isEqualTo(4);
    }

    @Test
    void theResultIsNeverWorseThanAPlacementThatIsWithinTheBound() throws Exception {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed * 1_000_003L);
            Graph graph = Graphs.random(random);
            Goal goal = new Goal(2 + random.nextInt(6), 0.05, seed);
            Partition before = partitioner.partition(graph, goal);
            int[] costs =
                    random.ints(graph.vertices(), 0, 1 + random.nextInt(50)).toArray();
            Partition after = partitioner.repartition(graph, goal, before.toArray(), costs);

            long paid = IntStream.range(0, costs.length)
                    .filter(v -> after.partOf(v) != before.partOf(v))
                    .mapToLong(v -> costs[v])
                    .sum();
            if (before.balanced()) {
                assertThat(after.balanced()).as("seed %d", seed).isTrue();
                assertThat(after.cut() + paid).as("seed %d", seed).isLessThanOrEqualTo(before.cut());
            }
        }
    }

    @Test
    void placementsAndCostsThatDoNotFitTheGraphAreRefused() {
        assertThatThrownBy(() -> repartition(4, new int[3], 1)).hasMessageContaining("current part");
        assertThatThrownBy(() -> repartition(4, BEST, -1)).hasMessageContaining("move cost");
    }

    private Partition repartition(int parts, int[] current, int cost) throws InterruptedException {
        int[] costs = new int[current.length];
        Arrays.fill(costs, cost);
        int[] given = current.clone();
        Partition after = partitioner.repartition(CLIQUES, new Goal(parts, 0.03, 1), given, costs);
        assertThat(after.balanced()).isTrue();
        assertThat(given).isEqualTo(current);
        return after;
    }

    private static long moved(int[] before, Partition after) {
        return IntStream.range(0, before.length)
                .filter(v -> after.partOf(v) != before[v])
                .count();
    }
}
