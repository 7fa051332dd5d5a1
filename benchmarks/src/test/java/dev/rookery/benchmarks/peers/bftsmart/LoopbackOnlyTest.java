package dev.rookery.benchmarks.peers.bftsmart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.benchmarks.process.ParentConnection;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoopbackOnlyTest {
    /** Tells where a socket that names no address is bound, as BFT-SMaRt's replica port is. */
    public static final class Listener {
        private Listener() {}

        public static void main(String[] arguments) {
            ParentConnection.serve(question -> {
                LoopbackOnly.enforce();
                try (ServerSocket socket = new ServerSocket(0)) {
                    return socket.getInetAddress().getHostAddress();
                }
            });
        }
    }

    @Test
    void aSocketThatNamesNoAddressListensOnLoopback() throws Exception {
        ChildProcessGroup.run(children -> {
            ChildJvm child = children.start("listener", LoopbackOnly.JVM_OPTIONS, Listener.class, List.of());

            assertThat(child.ask("where")).isEqualTo("127.0.0.1");
        });
    }

    @Test
    void aJvmThatRefusesTheChangeOpensNoSocket() throws Exception {
        ChildProcessGroup.run(children -> {
            ChildJvm child = children.start("listener", List.of(), Listener.class, List.of());

            assertThatThrownBy(() -> child.ask("where")).hasMessageContaining("cannot keep BFT-SMaRt on loopback");
        });
    }
}
