package dev.rookery.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WarningLimiterTest {
    private final WarningLimiter limiter = new WarningLimiter();

    @Test
    void aCauseIsLoggedAgainOnlyAfterFiveMinutesAndHidesNoOther() {
        assertThat(limiter.allows("expired", 0)).isTrue();
        assertThat(limiter.allows("expired", 299_999)).isFalse();
        assertThat(limiter.allows("no TLS", 299_999)).isTrue();
        assertThat(limiter.allows("expired", 300_000)).isTrue();
    }

    @Test
    void causesThatAllDifferAreLimitedToo() {
        assertThat(IntStream.range(0, 1000).filter(i -> limiter.allows("cause " + i, i)))
                .hasSize(16);
    }
}
