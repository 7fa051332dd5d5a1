package dev.rookery.benchmarks.partitioner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.StateOptions;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.file.GraphFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionerSuiteTest {
    private final List<BenchmarkResult> results = new ArrayList<>();

    @Test
    void theUsersGraphTakesThePlaceOfTheGeneratedOnes() throws Exception {
        Graph path = Graph.builder()
                .addVertices(64, 1)
                .addGroup(IntStream.range(0, 64).toArray(), 1)
                .build();
        PartitionerSuite suite = new PartitionerSuite();
        for (String name : suite.cases()) {
            suite.run(new CaseRun("partitioner", name, true, path, StateOptions.DEFAULTS, results::add, line -> {}));
        }

        // The middle of the band has 7 + 6 + … + 1 edges across it.
        assertThat(results).contains(new BenchmarkResult("partitioner", "cut", "file k=2 rookery", 28, "cut"));
        assertThat(results)
                .extracting(BenchmarkResult::subject)
                .contains("file nearby", "file anywhere")
                .noneMatch(subject -> subject.startsWith("grid"));
    }

    @Test
    void gpmetisIsGivenTheSameGraph(@TempDir Path directory) throws Exception {
        Graph graph = GraphGenerator.SCANS.generate(500);
        Path file = directory.resolve("scans.graph");
        Gpmetis.write(graph, file);
        Graph read = GraphFile.read(file, null).graph();

        Goal goal = new Goal(3, 0, 1);
        int[] parts = IntStream.range(0, 500).map(v -> v % 3).toArray();
        assertThat(Partition.of(read, goal, parts))
                .usingRecursiveComparison()
                .isEqualTo(Partition.of(graph, goal, parts));
    }

    @Test
    void aChangeTouchesOneEdgeInTwenty() {
        Graph grid = GraphGenerator.GRID.generate(10_000);
        Set<List<Integer>> gone = new HashSet<>();
        GraphGenerator.edges(grid, (u, v) -> gone.add(List.of(u, v)));
        GraphGenerator.edges(RepartitionCase.Change.ANYWHERE.applyTo(grid), (u, v) -> gone.remove(List.of(u, v)));

        assertThat(gone.size() / (double) grid.edges()).isBetween(0.045, 0.055);
    }
}
