package dev.rookery.internal.bftsmart;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Dseed=N} sets the first seed, and {@code -Dseeds=N} how many are run for each size. */
final class SimulatedGroupTest {
    private static final long FIRST_SEED = Long.getLong("seed", 0);
    private static final long SEEDS = Long.getLong("seeds", 60);

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5})
    void replicasAgreeUnderFaultsAndRecoverAfterThem(int size) {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            try {
                new SimulatedGroup(seed, size).run();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(size + " replicas fail with -Dseeds=1 -Dseed=" + seed, e);
            }
        }
    }
}
