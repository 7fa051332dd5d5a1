package dev.rookery.internal.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.replica.Trio;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Peer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InformantTest {
    private final List<Frame> sent = new ArrayList<>();
    private boolean full = true;

    @Test
    void aQuestionOnAFullConnectionIsAnsweredWhenThatHasRoom() {
        Trio trio = new Trio(replica -> new Counters());
        Site site = trio.replica(0).site();
        Link.Listener inbound =
                Connection.answer(site.loop(), site.config(), new SlowLink(), new Informant(site)::serve);
        inbound.received(Bulletin.ASK_PLACEMENT);
        assertThat(sent).isEmpty();

        full = false;
        trio.pass(1);
        assertThat(sent)
                .filteredOn(frame -> !(frame instanceof Frame.Heartbeat))
                .map(Bulletin::of)
                .filteredOn(bulletin -> bulletin instanceof Bulletin.Page page && page.last())
                .hasSize(1);
    }

    private final class SlowLink implements Link {
        @Override
        public Peer peer() {
            return Peer.UNKNOWN;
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
