package dev.rookery.internal.host;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WindowTest {
    @Test
    void anOverdraftWeighsTheResultsSeenAndNeverTheGuess() {
        Window window = new Window(4096);
        window.sawResult(String.class, 8);

        assertThat(window.weight(String.class, 20)).isGreaterThan(32);
        assertThat(window.knownWeight(String.class, 20)).isEqualTo(1);

        window.sawResult(String.class, 4 << 20);

        assertThat(window.knownWeight(String.class, 20)).isGreaterThan(1024);
    }
}
