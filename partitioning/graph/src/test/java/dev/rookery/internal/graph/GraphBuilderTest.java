package dev.rookery.internal.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GraphBuilderTest {
    private final GraphBuilder builder = Graph.builder().addVertices(1000, 0);

    @Test
    void weightsAddUpAndLoopsVanish() {
        Graph graph = builder.addWeight(1, 2)
                .addWeight(1, 3)
                .addEdge(0, 1, 4)
                .addEdge(1, 0, 5)
                .addEdge(1, 1, 9)
                .addEdge(1, 2, 0)
                .build();

        assertThat(graph.weight(1)).isEqualTo(5);
        assertThat(graph.edges()).isOne();
        assertThat(graph.neighbor(1, 0)).isZero();
        assertThat(graph.edgeWeight(1, 0)).isEqualTo(9);
    }

    @Test
    void anEdgesWeightStopsAtItsLimit() {
        assertThat(builder.addEdge(0, 1, Integer.MAX_VALUE)
                        .addEdge(0, 1, 7)
                        .build()
                        .totalEdgeWeight())
                .isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void aSmallGroupIsACliqueAndALargeOneIsNot() {
        assertThat(builder.addGroup(IntStream.range(0, 8).toArray(), 1).build().edges())
                .isEqualTo(28);
        assertThat(builder.addGroup(IntStream.range(0, 1000).toArray(), 1)
                        .build()
                        .edges())
                .isEqualTo(28 + 7 * 992);
    }

    @Test
    void unknownVerticesAndImpossibleWeightsAreRefused() {
        assertThatThrownBy(() -> builder.addEdge(0, 1000, 1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> builder.addEdge(0, 1, -1)).hasMessageContaining("negative");
        assertThatThrownBy(() -> builder.addVertex(-1)).hasMessageContaining("negative");
        assertThatThrownBy(() -> builder.addVertex(Long.MAX_VALUE)).hasMessageContaining("add up");
    }
}
