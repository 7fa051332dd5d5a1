package dev.rookery.internal.graph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class PartitionerTest {
    private final Partitioner partitioner = Partitioner.multilevel();

    @Test
    void cutsAGridNearlyStraightAndLeavesItThere() throws Exception {
        GraphBuilder builder = Graph.builder().addVertices(1600, 1);
        for (int v = 0; v < 1600; v++) {
            builder.addEdge(v, v % 40 == 39 ? v : v + 1, 1).addEdge(v, v >= 1560 ? v : v + 40, 1);
        }
        Graph grid = builder.build();
        Goal goal = new Goal(4, 0.03, 1);
        Partition partition = partitioner.partition(grid, goal);
        assertThat(partition.balanced()).isTrue();
        assertThat(partition.cut()).isBetween(80L, 100L);

        int[] costs = new int[1600];
        Arrays.fill(costs, 5);
        assertThat(partitioner
                        .repartition(grid, goal, partition.toArray(), costs)
                        .toArray())
                .isEqualTo(partition.toArray());
        assertThat(partitioner
                        .repartition(grid, new Goal(3, 0.03, 1), partition.toArray(), costs)
                        .balanced())
                .isTrue();
    }
}
