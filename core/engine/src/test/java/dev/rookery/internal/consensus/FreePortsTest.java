package dev.rookery.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FreePortsTest {
    @Test
    void aReservedPortIsNotOfferedAgainAndCanBeListenedOn() throws IOException {
        // Of so many ports that are merely free, dozens would come twice.
        List<Integer> ports = Stream.generate(FreePorts::reserve).limit(1000).toList();

        assertThat(ports).doesNotHaveDuplicates();
        FreePorts.requireFree(InetAddress.getLoopbackAddress().getHostAddress(), ports.get(0));
    }
}
