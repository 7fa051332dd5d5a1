package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import org.junit.jupiter.api.Test;

class StallDetectorTest {
    private final Trio trio = new Trio(replica -> new Counters());

    @Test
    void followersThatWaitForAValueWhichOnlyTheLeaderHasStayFitToLead() {
        trio.pass(1);
        Envelope command = new Envelope("Transfer", Footprint.writes("a"), Bytes.EMPTY);
        for (int replica = 0; replica < 3; replica++) {
            boolean hasValue = replica == 0;
            Site site = trio.replica(replica).site();
            site.dispatcher().handOver(new Job(site, new Invocation(command, 0, 7, Invocation.NOBODY), null) {
                @Override
                protected Status attempt(Resumer resumer) {
                    return hasValue ? finish(Outcome.NOTHING) : Status.PARKED;
                }
            });
        }

        trio.pass(4);

        assertThat(trio.replica(0).backlog().commands()).isZero();
        assertThat(trio.replica(1).backlog().commands()).isOne();
        assertThat(trio.problems()).containsExactly("", "", "");
    }
}
