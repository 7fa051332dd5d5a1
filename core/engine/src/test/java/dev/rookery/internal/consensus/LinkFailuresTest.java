package dev.rookery.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkFailuresTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "Connection refused",
                "Connection refused: /127.0.0.1:7401",
                "finishConnect(..) failed with error(-111): Connection refused"
            })
    void aRefusedConnectionReadsAlikeOnEveryTransport(String message) {
        assertThat(LinkFailures.describe(new IOException(new ConnectException(message))))
                .isEqualTo("Connection refused");
    }
}
