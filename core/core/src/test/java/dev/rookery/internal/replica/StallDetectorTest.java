package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.scheduling.Footprint;
import org.junit.jupiter.api.Test;

class StallDetectorTest {
    private final ThreeReplicas replicas = new ThreeReplicas(replica -> new Counters());

    @Test
    void followersThatWaitForAValueWhichOnlyTheLeaderHasStayFitToLead() {
        replicas.pass(1);
        replicas.stallLog();
        finishAtLeaderOnly();

        replicas.pass(4);

        assertThat(replicas.replica(0).queueDepths().unfinishedCommands()).isZero();
        assertThat(replicas.replica(1).queueDepths().unfinishedCommands()).isOne();
        assertThat(replicas.problems()).containsExactly("", "", "");
    }

    @Test
    void followersThatStillWaitAfterTheLeaderHasLoggedTheDigestAreRepaired() {
        replicas.pass(1);
        finishAtLeaderOnly();

        replicas.pass(4);

        assertThat(replicas.replica(1).queueDepths().unfinishedCommands()).isZero();
        assertThat(replicas.problems()).containsExactly("", "", "");
    }

    private void finishAtLeaderOnly() {
        Envelope command = new Envelope("Transfer", Footprint.writes("a"), ByteSlice.EMPTY);
        for (int replica = 0; replica < 3; replica++) {
            boolean hasValue = replica == 0;
            ReplicatedState state = replicas.replica(replica).state();
            state.dispatcher()
                    .dispatch(
                            new CommandTask(
                                    state.dispatcher().taskContext(),
                                    state.placement(),
                                    new Invocation(command, 0, 7, Invocation.NO_CALLER),
                                    null) {
                                @Override
                                protected Status attempt(Resumer resumer) {
                                    return hasValue ? finish(Outcome.NOTHING) : Status.PARKED;
                                }
                            });
        }
    }
}
