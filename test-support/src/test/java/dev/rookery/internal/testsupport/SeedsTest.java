package dev.rookery.internal.testsupport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SeedsTest {
    @Test
    void aFailureNamesItsSeed() {
        assertThatThrownBy(() -> Seeds.forEachSeed(
                        LongStream.range(0, 10), seed -> assertThat(seed).isLessThan(7)))
                .hasMessageStartingWith("Replay with -Drookery.seed=7: ");
    }

    @Test
    void aSeedRepeatsItsChoicesAndConsecutiveSeedsDifferFromTheFirstDraw() {
        assertThat(firstDraws()).isEqualTo(firstDraws()).contains(true, false);
    }

    private static List<Boolean> firstDraws() {
        List<Boolean> draws = new ArrayList<>();
        Seeds.forEach(LongStream.range(0, 20), random -> draws.add(random.nextBoolean()));
        return draws;
    }
}
