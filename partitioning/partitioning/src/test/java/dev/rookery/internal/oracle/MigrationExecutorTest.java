package dev.rookery.internal.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationExecutorTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 63, 64, 65, Placement.MAX_OVERRIDE_KEY_CHARS})
    void aStepFitsTheSmallestLimitOnACommandHoweverLongItsKeys(int chars) {
        PlacementChange.Move move = MigrationExecutor.firstOf(IntStream.range(0, 5000)
                .mapToObj(key -> Map.entry("\u20ac".repeat(chars - 1) + (char) (0x4e00 + key), 1000)));

        assertThat(move.keys()).hasSizeBetween(256, MigrationExecutor.MAX_KEYS);
        assertThat(move.envelope(1).body().length()).isLessThan(256 << 10);
    }
}
