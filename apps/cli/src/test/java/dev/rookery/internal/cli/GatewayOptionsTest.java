package dev.rookery.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class GatewayOptionsTest {
    private final StringWriter messages = new StringWriter();
    private final PrintWriter err = new PrintWriter(messages);

    @TempDir
    Path directory;

    @Test
    void theJvmsJaasFileEnablesSaslOnlyIfItHasASectionServer() throws IOException {
        Path server = fileWith("Server");

        assertThat(options().saslFile("", err)).isNull();
        assertThat(options().saslFile(server.toString(), err)).isEqualTo(server);
        assertThat(messages.toString()).isEmpty();
        assertThat(options().saslFile(fileWith("KafkaClient").toString(), err)).isNull();
        assertThat(messages.toString()).contains("without SASL");
        assertThatThrownBy(() -> options().saslFile(directory.resolve("absent").toString(), err))
                .hasMessageContaining("Cannot read");
    }

    @Test
    void aFileThatTheOptionNamesIsNeverIgnored() throws IOException {
        Path named = fileWith("KafkaClient");

        assertThat(options("--jaas", named.toString())
                        .saslFile(fileWith("Server").toString(), err))
                .isEqualTo(named);
    }

    private static GatewayOptions options(String... args) {
        return CommandLine.populateCommand(new GatewayOptions(), args);
    }

    private Path fileWith(String section) throws IOException {
        return Files.writeString(directory.resolve(section), section + " { a.B required user_ann=\"secret\"; };");
    }
}
