package dev.rookery.internal.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.replica.ThreeReplicas;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkloadSamplerTest {
    private final List<Frame> sent = new ArrayList<>();
    private boolean full = true;

    @Test
    void aQuestionOnAFullConnectionIsAnsweredWhenThatHasRoom() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Counters());
        Replica replica = trio.replica(0);
        Link.Listener inbound = Connection.answer(
                replica.context().loop(),
                replica.context().config(),
                new SlowLink(),
                new WorkloadSampler(
                        replica.context(),
                        replica.state().currentPlacement(),
                        replica.state().store())::serve);
        inbound.received(WorkloadReport.ASK_PLACEMENT);
        assertThat(sent).isEmpty();

        full = false;
        trio.pass(1);
        assertThat(sent)
                .filteredOn(frame -> !(frame instanceof Frame.Heartbeat))
                .map(WorkloadReport::of)
                .filteredOn(report -> report instanceof WorkloadReport.Page page && page.last())
                .hasSize(1);
    }

    private final class SlowLink implements Link {
        @Override
        public PeerIdentity peer() {
            return PeerIdentity.UNKNOWN;
        }

        @Override
        public void send(Frame frame) {
            sent.add(frame);
        }

        @Override
        public void allowFrames(int maxBytes) {}

        @Override
        public void pause(boolean paused) {}

        @Override
        public long excessBytes() {
            return full ? 1 : 0;
        }

        @Override
        public void close() {}
    }
}
