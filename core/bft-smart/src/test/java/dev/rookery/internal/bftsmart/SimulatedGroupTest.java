package dev.rookery.internal.bftsmart;

import dev.rookery.internal.testsupport.Seeds;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SimulatedGroupTest {

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5})
    void replicasAgreeUnderFaultsAndRecoverAfterThem(int size) {
        Seeds.forEachSeed(Seeds.fixed(0, 60), seed -> new SimulatedGroup(seed, size).run());
    }
}
