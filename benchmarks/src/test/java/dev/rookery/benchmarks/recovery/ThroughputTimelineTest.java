package dev.rookery.benchmarks.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.util.Arrays;
import java.util.BitSet;
import org.junit.jupiter.api.Test;

class ThroughputTimelineTest {
    private final ThroughputTimeline timeline = new ThroughputTimeline(1000);

    @Test
    void aRateCountsOnlyTheChosenMilliseconds() {
        answerAt(10, 10, 19, 20, 50, 99);
        BitSet chosen = ThroughputTimeline.span(10, 20);
        chosen.set(90, 100);

        assertThat(timeline.perSecond(chosen)).isEqualTo(200);
    }

    @Test
    void aStallCountsInFullIfAnyPartOfItIsInTheChosenTime() {
        answerAt(1, 2, 102, 103, 133, 134, 135, 900);

        assertThat(timeline.longestStallMillis(ThroughputTimeline.span(100, 134)))
                .isEqualTo(100);
        assertThat(timeline.longestStallMillis(ThroughputTimeline.span(103, 105)))
                .isEqualTo(30);
        assertThat(timeline.longestStallMillis(ThroughputTimeline.span(110, 111)))
                .isEqualTo(30);
        assertThat(timeline.longestStallMillis(ThroughputTimeline.span(134, 136)))
                .isEqualTo(1);
    }

    @Test
    void aStallThatNeverEndsFailsTheBenchmark() {
        answerAt(1, 2);

        assertThatThrownBy(() -> timeline.longestStallMillis(ThroughputTimeline.span(0, 10)))
                .isInstanceOf(BenchmarkFailedException.class);
    }

    private void answerAt(int... millis) {
        Arrays.stream(millis).forEach(timeline::add);
    }
}
