package dev.rookery.internal.volery.gateway;

import static dev.rookery.internal.volery.gateway.FourLetterCommands.isAllowed;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class FourLetterCommandsTest {
    private static final List<String> WORDS = List.of("ruok", "srvr", "mntr", "conf", "stat", "cons");

    @Test
    void theWordsThatListClientsAreForLoopbackUnlessAllowed() throws Exception {
        InetAddress remote = InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});

        assertThat(WORDS).filteredOn(word -> !isAllowed(word, remote, false)).containsExactly("stat", "cons");
        assertThat(WORDS).allMatch(word -> isAllowed(word, remote, true));
        assertThat(WORDS).allMatch(word -> isAllowed(word, InetAddress.getLoopbackAddress(), false));
    }
}
