package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Counters;
import dev.rookery.Node;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Two partitions of one replica, on the virtual clock. */
class FirstStartTest {
    private static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 11), new Node(1, 0, "127.0.0.1", 2, 12)))
            .build();

    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final Map<Integer, Replica> reachable = new HashMap<>();

    @Test
    void aPartitionWithoutItsDataCannotConfirmAnother() {
        Replica first = new Host(0).replica;
        Replica second = new Host(1).replica;
        reachable.put(0, first);
        passTimeouts();
        assertThat(second.state().identity().isConfirmed()).isTrue();

        Replica withoutData = new Host(1).replica;
        reachable.put(1, withoutData);
        passTimeouts();
        assertThat(withoutData.state().identity().idOf(0))
                .isEqualTo(first.state().identity().id());
        assertThat(first.state().identity().isConfirmed()).isFalse();

        reachable.put(1, second);
        passTimeouts();
        assertThat(first.state().identity().isConfirmed()).isTrue();
        assertThat(second.state().identity().idOf(0))
                .isEqualTo(first.state().identity().id());
    }

    private void passTimeouts() {
        loop.pass(10 * CONFIG.leaderTimeout().toMillis());
    }

    private Link connect(Node node, Link.Listener listener) {
        Replica replica = reachable.get(node.partition());
        return loop.linkTo(replica == null ? frame -> {} : replica.accept(loop.linkTo(listener)));
    }

    private final class Host extends VirtualEnvironment {
        final Replica replica;
        private long position;

        Host(int partition) {
            super(loop, 64);
            replica = new Replica(CONFIG, CONFIG.nodes(partition).get(0), new Counters(), this);
            replica.leaderChanged(0);
        }

        @Override
        public void propose(byte[] entry) {
            LogPosition at = new LogPosition(++position, 0);
            loop.execute(() -> replica.deliver(at, List.of(entry), () -> {}));
        }
    }
}
