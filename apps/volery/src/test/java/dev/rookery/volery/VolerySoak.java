package dev.rookery.volery;

import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.PlacementKind;
import dev.rookery.internal.testsupport.Seeds;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The long forms of the tests, which run only when they are named. {@code -Dfaults=N} and {@code -Drookery.seeds=N} set their lengths. */
@Timeout(value = 7, unit = TimeUnit.DAYS)
class VolerySoak {
    static LongStream seeds() {
        return Seeds.fixed(1, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void voleryAnswersAsZooKeeperDoes(long seed, @TempDir Path directory) throws Exception {
        Consumer<ClusterConfig.Builder> dynamic =
                settings -> settings.placement(PlacementKind.DYNAMIC).execution(Execution.BORROW);
        try (VoleryCluster volery =
                seed % 4 == 3 ? new VoleryCluster(3, 1, dynamic) : new VoleryCluster(seed % 2 == 0 ? 1 : 3, 1)) {
            if (seed % 3 == 0) {
                DifferentialTest.compareAuthenticated(volery, directory, seed, 1000);
            } else {
                DifferentialTest.compare(volery, directory, seed, 1000);
            }
        }
    }

    @Test
    void curatorsRecipesOutliveGatewaysAndLeaders() throws Exception {
        Recipes.survive(Integer.getInteger("faults", 60));
    }
}
