package dev.rookery.internal.client.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InFlightLimiterTest {
    @Test
    void anOverdraftWeighsTheResultsSeenAndNeverTheGuess() {
        InFlightLimiter limiter = new InFlightLimiter(4096);
        limiter.sawResult(String.class, 8);

        assertThat(limiter.weight(String.class, 20)).isGreaterThan(32);
        assertThat(limiter.knownWeight(String.class, 20)).isEqualTo(1);

        limiter.sawResult(String.class, 4 << 20);

        assertThat(limiter.knownWeight(String.class, 20)).isGreaterThan(1024);
    }
}
