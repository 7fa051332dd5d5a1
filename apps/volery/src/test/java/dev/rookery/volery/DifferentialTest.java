package dev.rookery.volery;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Drookery.seed=N} picks other calls, and {@code -Dvolery.steps=N} more. */
@Execution(ExecutionMode.CONCURRENT)
class DifferentialTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void voleryAnswersAsZooKeeperDoes(int partitions, @TempDir Path directory) throws Exception {
        try (VoleryCluster volery = new VoleryCluster(partitions, 1)) {
            compare(
                    volery,
                    directory,
                    Long.getLong("rookery.seed", partitions),
                    Integer.getInteger("volery.steps", 100));
        }
    }

    static void compare(VoleryCluster volery, Path directory, long seed, int steps) throws Exception {
        List<String> expected;
        try (RealZooKeeper real = new RealZooKeeper(directory)) {
            expected = RandomCalls.transcript(real.connectString(), seed, steps);
        }
        List<String> actual = RandomCalls.transcript(volery.gateway().connectString(), seed, steps);

        assertThat(expected)
                .anyMatch(line -> line.contains("event NodeDeleted"))
                .anyMatch(line -> line.contains("multi null OK"));
        // A difference shifts the ranks of all zxids, so it is looked for without them first.
        assertSame(withoutZxids(actual), withoutZxids(expected), seed);
        assertSame(actual, expected, seed);
    }

    private static List<String> withoutZxids(List<String> lines) {
        return lines.stream().map(line -> line.replaceAll("#\\d+", "#")).toList();
    }

    private static void assertSame(List<String> actual, List<String> expected, long seed) {
        int first = Arrays.mismatch(actual.toArray(), expected.toArray());
        if (first >= 0) {
            assertThat(around(actual, first)).as("seed %d", seed).isEqualTo(around(expected, first));
        }
    }

    private static String around(List<String> lines, int index) {
        return String.join("\n", lines.subList(Math.max(0, index - 1), Math.min(lines.size(), index + 2)));
    }
}
