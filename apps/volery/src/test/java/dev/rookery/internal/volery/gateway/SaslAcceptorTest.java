package dev.rookery.internal.volery.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SaslAcceptorTest {
    @ParameterizedTest
    @CsvSource({
        "kafka/host@OWN, true, false, kafka@OWN",
        "kafka/host@OWN, false, true, kafka/host",
        "kafka@OWN, true, true, kafka",
        "kafka/host@OTHER, true, true, kafka/host@OTHER",
        "kafka/host@NOT.OWN, true, true, kafka/host@NOT.OWN",
        "kafka/host@OTHER\\@OWN, true, true, kafka/host@OTHER\\@OWN"
    })
    void onlyPrincipalsOfTheOwnRealmAreShortened(String name, boolean host, boolean realm, String expected) {
        assertThat(SaslAcceptor.shorten(name, "OWN", host, realm)).isEqualTo(expected);
    }
}
