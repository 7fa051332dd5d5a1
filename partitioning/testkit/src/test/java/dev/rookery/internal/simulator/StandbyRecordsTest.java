package dev.rookery.internal.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.PlacementKind;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.simulator.ExecutionHistory.Effect;
import dev.rookery.internal.simulator.ExecutionHistory.SequencedCommand;
import dev.rookery.internal.simulator.ExecutionHistory.Trust;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the history makes of a command that no replica of the active build has run, such as a lender's. */
class StandbyRecordsTest {
    private static final long RIGHT = 1;
    private static final long WRONG = 2;

    private final Scenario scenario =
            Scenario.draw(1, 1, 3, 0, config -> config.engine("raft").placement(PlacementKind.STATIC));
    private final ServiceVersion older = version(1);
    private final ServiceVersion newer = version(2);
    private final SimulationContext context =
            SimulationContext.of(scenario, new ReleasePlan(List.of(older, newer), List.of(), older.oracle, true));
    private final SimulatedLog log = new SimulatedLog(context, 0);
    private final ExecutionHistory history = context.history();

    @Test
    void aStandbyThatDiffersDoesNotHideOneThatIsRight() {
        ranAtStandby(WRONG);
        ranAtStandby(RIGHT);
        ranAtStandby(WRONG);

        assertThatCode(() -> replayLeaves(RIGHT)).doesNotThrowAnyException();
    }

    @Test
    void someStandbyMustBeRight() {
        ranAtStandby(WRONG);

        assertThatThrownBy(() -> replayLeaves(RIGHT)).hasMessageContaining("left one state");
    }

    @Test
    void aStandbyDoesNotExcuseAReplicaOfTheActiveBuild() {
        ranAtStandby(RIGHT);
        SequencedCommand command = record(1);
        history.sequenced(command);
        history.ran(command, new Effect(command.node, Outcome.NOTHING, WRONG, false), Trust.SURE);

        assertThatThrownBy(() -> replayLeaves(RIGHT)).hasMessageContaining("left one state");
    }

    @Test
    void aStandbysRecordsCountOnceItsBuildIsActivatedThoughNoCommandFollows() {
        context.events().passMicros(1_000_000);
        release(1);
        SimulatedReplica standby = log.members.get(1);
        assertThat(standby.isActive()).isFalse();
        standby.checker.dispatched(task(standby.state(), 1));

        release(2);
        release(0);
        assertThat(standby.isActive()).isTrue();
        history.suggest(record(2));

        assertThat(recorded().invocation.seed()).isEqualTo(1);
    }

    private void release(int replica) {
        log.install(log.members.get(replica), newer);
        log.crash(log.members.get(replica), 1);
        context.events().passMicros(5_000_000);
    }

    private void ranAtStandby(long written) {
        SequencedCommand command = record(1);
        history.suggest(command);
        history.ran(command, new Effect(command.node, Outcome.NOTHING, written, false), Trust.UNCONFIRMED);
    }

    private void replayLeaves(long written) {
        history.compare(recorded(), Outcome.NOTHING, written, "the replay");
    }

    private SequencedCommand recorded() {
        return history.commandsFrom(0, 0).iterator().next();
    }

    private SequencedCommand record(long id) {
        ReplicatedState state = log.members.get(0).state();
        return new SequencedCommand(state, task(state, id));
    }

    private static CommandTask task(ReplicatedState state, long id) {
        Envelope envelope = new Envelope("Move", Footprint.writes("k0"), ByteSlice.EMPTY);
        Invocation invocation = new Invocation(envelope, 0, id, Invocation.NO_CALLER);
        return new CommandTask(state.dispatcher().taskContext(), state.placement(), invocation, null) {
            @Override
            protected Status attempt(Resumer resumer) {
                return finish(Outcome.NOTHING);
            }
        };
    }

    private ServiceVersion version(int number) {
        AllFeaturesVersion traits = new AllFeaturesVersion(
                number, number, 0, 0, AllFeaturesVersion.Schema.ORIGINAL, AllFeaturesVersion.Oracle.ORIGINAL, true);
        return new ServiceVersion(
                number, 0, () -> new AllFeaturesService(traits), new AllFeaturesWorkload(1), scenario.config());
    }
}
