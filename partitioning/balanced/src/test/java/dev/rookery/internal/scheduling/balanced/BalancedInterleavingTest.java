package dev.rookery.internal.scheduling.balanced;

import static dev.rookery.scheduling.contract.Program.oneOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.contract.SteppedRun;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class BalancedInterleavingTest {
    private static final int TASKS = 80;

    @Test
    void anyOrderOfStepsResumesAndSwitchesGivesTheSequentialOutcome() {
        Seeds.forEach(300, random -> {
            int capacity = oneOf(random, 1, 2, 5, 16, TASKS);
            BalancedScheduling algorithm = RandomMaps.algorithm(random.nextInt(1, 6), capacity, random);
            new SteppedRun(algorithm, capacity, true, TASKS, random).run();
            assertThat(algorithm.switches()).isPositive();
        });
    }

    @Test
    void theSameCallsHaveTheSameEffectsAlsoOnWhatIsLearned() {
        Seeds.forEach(10, random -> {
            long seed = random.nextLong();
            assertThat(learn(new SplittableRandom(seed))).isEqualTo(learn(new SplittableRandom(seed)));
        });
    }

    private static List<Object> learn(RandomGenerator random) {
        int capacity = oneOf(random, 2, 5, 16);
        BalancedScheduling algorithm = new BalancedScheduling(random.nextInt(2, 5), capacity, 256);
        return List.of(new SteppedRun(algorithm, capacity, true, 2 * TASKS, random).run(), algorithm.switches());
    }
}
