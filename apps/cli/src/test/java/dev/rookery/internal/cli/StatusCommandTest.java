package dev.rookery.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StatusCommandTest {
    @Test
    void anActiveBuildThatAllowsAnySettingsSaysSo() {
        assertThat(StatusCommand.activeBuild("2f50bd0b00000000")).startsWith("2f50bd0b00000000 (any settings");
        assertThat(StatusCommand.activeBuild("2f50bd0b91447c57")).isEqualTo("2f50bd0b91447c57");
        assertThat(StatusCommand.activeBuild(null)).isEqualTo("-");
    }
}
