package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Byzantine mode with no faulty replica. */
class ByzantineTest {
    @Test
    void theDemoMakesItsOwnCertificatesAndRefillsALeader() {
        CliCall demo = rookery("demo", "list", "--faults", "byzantine", "--seconds", 1, "--json");

        assertThat(demo.status()).as(demo.err()).isZero();
        assertThat(demo.err()).contains("4 replicas", "experimental");
        assertThat(demo.json().get("replicasAgree").asBoolean()).isTrue();
    }

    @Test
    void initRefusesVolery(@TempDir Path directory) {
        rookery("init", directory, "--app", "volery", "--faults", "byzantine")
                .assertFailed(2, "does not protect Volery");
        assertThat(directory).isEmptyDirectory();
    }
}
