package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.state.ReplicatedState;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeldTaskTest {
    @Test
    void aTaskThatSettlesBeforeItRunsDoesNotWaitForTheByteBudget() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Counters());
        trio.call(new Counters.Add("n", 1));
        ReplicatedState state = trio.replica(1).state();
        ByteBudget exceeded = new ByteBudget(1);
        exceeded.charge(0, ByteSlice.of(new byte[2]));
        List<Outcome> answers = new ArrayList<>();
        Envelope add = CommandType.of(Counters.Add.class).envelope(new Counters.Add("n", 1));
        CommandTask task = CommandTask.local(
                state.dispatcher().taskContext(),
                state.placement(),
                new Invocation(add, 0, 0, Invocation.NO_CALLER),
                ReplySlot.withoutSession(answers::add));
        task.hold(exceeded);
        state.dispatcher().dispatch(task);
        trio.pass(0);
        assertThat(task.outcome()).isNull();

        task.release();
        trio.pass(0);

        assertThat(answers).extracting(Outcome::kind).containsExactly(Outcome.Kind.DONE);
    }
}
