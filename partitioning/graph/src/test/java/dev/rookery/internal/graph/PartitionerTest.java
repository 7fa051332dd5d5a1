package dev.rookery.internal.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionerTest {
    private final Partitioner partitioner = Partitioner.multilevel();

    @Test
    void aGridIsCutNearlyStraight() throws Exception {
        assertThat(balanced(Graphs.grid(100), 4, 0.03).cut()).isBetween(200L, 230L);
    }

    @Test
    void cliquesStayWhole() throws Exception {
        assertThat(balanced(Graphs.ringOfCliques(60, 12, 1).build(), 5, 0.03).cut())
                .isEqualTo(5);
    }

    @Test
    void aBoundWithNoSlackIsMet() throws Exception {
        Partition partition = balanced(Graphs.grid(60), 8, 0);

        assertThat(partition.balance()).isOne();
        assertThat(partition.cut()).isLessThan(300);
    }

    @Test
    void aDenseCoreStaysTogetherAndItsLeavesMakeWay() throws Exception {
        Random random = new Random(1);
        GraphBuilder builder = Graph.builder().addVertices(4000, 1);
        for (int v = 0; v < 1400; v++) {
            for (int edges = v < 900 ? 10 : 1; edges > 0; edges--) {
                builder.addEdge(v, random.nextInt(900), 1);
            }
        }

        // The core's part has room for 130 of the 500 leaves. The other vertices have no edges.
        assertThat(balanced(builder.build(), 4, 0.03).cut()).isEqualTo(370);
    }

    @Test
    void aStarLosesOnlyTheLeavesThatDoNotFit() throws Exception {
        GraphBuilder star = Graph.builder().addVertices(10_000, 1);
        IntStream.range(1, 10_000).forEach(leaf -> star.addEdge(0, leaf, 1));

        assertThat(balanced(star.build(), 10, 0.03).cut()).isEqualTo(10_000 - 1030);
    }

    @Test
    void componentsAndLoneVerticesAreDealtOutUncut() throws Exception {
        GraphBuilder builder = Graph.builder().addVertices(5000, 1);
        for (int first = 0; first < 4000; first += 8) {
            builder.addGroup(IntStream.range(first, first + 1 + first % 7).toArray(), 1);
        }

        assertThat(balanced(builder.build(), 7, 0.03).cut()).isZero();
        assertThat(balanced(Graph.builder().addVertices(5000, 1).build(), 8, 0).balance())
                .isOne();
    }

    @Test
    void aVertexHeavierThanAPartGetsOneToItself() throws Exception {
        Partition partition = balanced(Graphs.weighing(1, 1, 1, 100, 1, 1, 1), 3, 0.03);

        assertThat(partition.weightOf(partition.partOf(3))).isEqualTo(100);
    }

    @Test
    void withMorePartsThanVerticesEachIsAlone() throws Exception {
        assertThat(balanced(Graphs.grid(3), Goal.MAX_PARTS, 0.03).toArray())
                .hasSize(9)
                .doesNotHaveDuplicates();
        assertThat(balanced(Graph.builder().build(), 3, 0.03).toArray()).isEmpty();
    }

    @Test
    void weightsAtTheirLimitsDoNotOverflow() throws Exception {
        GraphBuilder builder = Graphs.ringOfCliques(16, 8, Integer.MAX_VALUE);
        IntStream.range(0, 128).forEach(v -> builder.addWeight(v, Graph.MAX_TOTAL_WEIGHT / 128 - 1));

        assertThat(balanced(builder.build(), 4, 0.03).cut()).isEqualTo(4L * Integer.MAX_VALUE);
        assertThat(balanced(builder.build(), 16, 1e30).toArray())
                .contains(IntStream.range(0, 16).toArray());
    }

    @Test
    void theBoundHoldsWheneverPackingHeaviestFirstWouldMeetIt() throws Exception {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed * 1_000_003L);
            Graph graph = Graphs.random(random);
            Goal goal = new Goal(1 + random.nextInt(12), random.nextInt(4) * 0.02, seed);
            Partition partition = partitioner.partition(graph, goal);
            int[] current = random.ints(graph.vertices(), -1, goal.parts() + 2).toArray();
            Partition again = partitioner.repartition(
                    graph, goal, current, random.ints(graph.vertices(), 0, 200).toArray());

            assertThat(Arrays.stream(partition.toArray()).distinct().count())
                    .as("seed %d", seed)
                    .isEqualTo(Math.min(goal.parts(), graph.vertices()));
            if (heaviestFirst(graph, goal).balanced()) {
                assertThat(partition.balanced()).as("seed %d", seed).isTrue();
                assertThat(again.balanced()).as("seed %d", seed).isTrue();
            }
        }
    }

    @Test
    void theSeedFixesTheResult() throws Exception {
        Graph grid = Graphs.grid(50);
        int[] first = partitioner.partition(grid, new Goal(6, 0.03, 1)).toArray();

        assertThat(partitioner.partition(grid, new Goal(6, 0.03, 1)).toArray()).isEqualTo(first);
        assertThat(partitioner.partition(grid, new Goal(6, 0.03, 2)).toArray()).isNotEqualTo(first);
    }

    @Test
    void anInterruptEndsACallThatIsUnderWay() throws Exception {
        Graph grid = Graphs.grid(300);
        FutureTask<Partition> call = new FutureTask<>(() -> partitioner.partition(grid, new Goal(20_000, 0.03, 1)));
        Thread thread = new Thread(call);
        thread.start();
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> Arrays.stream(thread.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(Multilevel.class.getName())));
        thread.interrupt();

        assertThatThrownBy(call::get).hasCauseInstanceOf(InterruptedException.class);
    }

    private Partition balanced(Graph graph, int parts, double imbalance) throws InterruptedException {
        Partition partition = partitioner.partition(graph, new Goal(parts, imbalance, 1));
        assertThat(partition.balanced()).isTrue();
        return partition;
    }

    private static Partition heaviestFirst(Graph graph, Goal goal) {
        int[] parts = new int[graph.vertices()];
        long[] loads = new long[goal.parts()];
        IntStream.range(0, parts.length)
                .boxed()
                .sorted(Comparator.comparingLong(v -> -graph.weight(v)))
                .forEach(v -> {
                    parts[v] = IntStream.range(0, loads.length)
                            .boxed()
                            .min(Comparator.comparingLong(p -> loads[p]))
                            .orElseThrow();
                    loads[parts[v]] += graph.weight(v);
                });
        return Partition.of(graph, goal, parts);
    }
}
