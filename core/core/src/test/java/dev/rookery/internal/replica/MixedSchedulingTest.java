package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.internal.transport.VirtualLoop;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A scheduler may run one command on the event loop, and the next on a worker. */
class MixedSchedulingTest {
    /** Runs all tasks in order. The test says which run as they are submitted, and when the worker runs the others. */
    private static final class ScriptedScheduler implements Scheduler {
        final Queue<Task> queued = new ArrayDeque<>();
        boolean runsInline;

        void runQueued() {
            while (!queued.isEmpty()) {
                queued.remove().run(() -> {});
            }
        }

        @Override
        public boolean trySubmit(Task task) {
            submit(task);
            return true;
        }

        @Override
        public void submit(Task task) {
            queued.add(task);
            if (runsInline) {
                runQueued();
            }
        }

        @Override
        public void awaitDone() {
            runQueued();
        }

        @Override
        public boolean isStalled() {
            return queued.isEmpty();
        }

        @Override
        public void close() {}
    }

    @Test
    void conflictingCommandsAreAnsweredInTheOrderOfTheirRuns() {
        Seeds.forEach(50, random -> {
            VirtualLoop nowhere = new VirtualLoop((node, listener) -> null);
            VirtualLoop loop = new VirtualLoop((node, listener) -> nowhere.linkTo(frame -> {}));
            ScriptedScheduler scheduler = new ScriptedScheduler();
            ReplicatedState state = new Replica(
                            ThreeReplicas.CONFIG,
                            ThreeReplicas.CONFIG.nodes().get(0),
                            new Counters(),
                            new VirtualEnvironment(loop, ThreeReplicas.CAPACITY) {
                                @Override
                                public void propose(byte[] entry) {
                                    throw new AssertionError("A follower has proposed an entry.");
                                }

                                @Override
                                public Scheduler startScheduler() {
                                    return scheduler;
                                }
                            })
                    .state();
            List<Integer> answered = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                int command = i;
                scheduler.runsInline = random.nextInt(4) > 0;
                dispatch(state, ReplySlot.withoutSession(outcome -> answered.add(command)));
                if (random.nextInt(3) == 0) {
                    scheduler.runQueued();
                }
                if (random.nextInt(5) == 0) {
                    loop.pass(0);
                }
            }
            scheduler.runQueued();
            loop.pass(0);
            assertThat(answered).isEqualTo(IntStream.range(0, 40).boxed().toList());
            assertThat(state.dispatcher().hasWaitingTasks()).isFalse();
        });
    }

    @Test
    void commandsKeepSlicesOfTheirEntryOnlyWhileNoCommandWaits() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Counters());
        trio.call(new Counters.Add("n", 1));
        assertThat(lastPayload(trio).array().length).isGreaterThan(add().body().length());

        for (int replica = 0; replica < 3; replica++) {
            ReplicatedState state = trio.replica(replica).state();
            CommandTask held = task(state, ReplySlot.withoutSession(outcome -> {}));
            held.hold(new ByteBudget(1 << 20));
            state.dispatcher().dispatch(held);
        }
        trio.call(new Counters.Add("n", 1));
        assertThat(lastPayload(trio).array()).hasSize(add().body().length());
    }

    private static ByteSlice lastPayload(ThreeReplicas trio) {
        CommandTask last = (CommandTask) trio.tasks().get(trio.tasks().size() - 1);
        return last.invocation().envelope().payload();
    }

    private static void dispatch(ReplicatedState state, ReplySlot slot) {
        state.dispatcher().dispatch(task(state, slot));
    }

    private static CommandTask task(ReplicatedState state, ReplySlot slot) {
        return CommandTask.local(
                state.dispatcher().taskContext(),
                state.placement(),
                new Invocation(add(), 0, 0, Invocation.NO_CALLER),
                slot);
    }

    private static Envelope add() {
        return CommandType.of(Counters.Add.class).envelope(new Counters.Add("n", 1));
    }
}
