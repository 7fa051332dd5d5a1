package dev.rookery.internal.multipartition;

import static dev.rookery.internal.multipartition.ExecutionPlanner.Everywhere.AS_CONFIGURED;
import static dev.rookery.internal.multipartition.ExecutionPlanner.Everywhere.BUSY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ListKeys;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.ExecutionPlanner.OnlyAt;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.OracleVote;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.partitioning.TwoReleases;
import dev.rookery.scheduling.Footprint;
import java.util.BitSet;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Partition 0 coordinates each command. */
class ExecutionPlannerTest {
    @WireName("Counter")
    static final class TextCounter extends PRObject {
        String value = "";
    }

    static final class Unrelated extends StateMachine {
        Unrelated() {
            stores(TextCounter.class);
        }
    }

    private static final VoterState OLD = vote(1, new TwoReleases.First());
    private static final VoterState OLD_WITH_OTHER_HANDLERS = vote(2, new TwoReleases.First());
    private static final VoterState NEW = vote(3, new TwoReleases.Second());
    private static final VoterState UNRELATED = vote(4, new Unrelated());
    private static final VoterState SUSPENDED =
            new VoterState(false, ActiveBuild.SUSPENDED, ServiceSchema.EMPTY, OracleVote.NONE);
    private static final VoterState NO_BUILD = VoterState.FIRST_RELEASE;

    private static final String ADD = CommandType.of(TwoReleases.Add.class).name();
    private static final String MOVE = SystemCommand.Placement.CHANGE.wireName();
    private static final String LOAD = BackupCommandType.LOAD.wireName();

    @Test
    void oneBuildChangesNothing() {
        assertThat(new String[] {ADD, MOVE, LOAD}).allMatch(type -> plan(type, NEW, NEW, NEW) == AS_CONFIGURED);
    }

    @Test
    void aSuspensionMakesEverythingButABackupBusy() {
        assertThat(new String[] {ADD, MOVE, LOAD}).allMatch(type -> plan(type, NEW, SUSPENDED) == BUSY);
        assertThat(plan(ADD, SUSPENDED, SUSPENDED)).isEqualTo(BUSY);
        assertThat(plan(BackupCommandType.MARK.wireName(), OLD, NEW, SUSPENDED)).isEqualTo(AS_CONFIGURED);
    }

    @Test
    void anotherBuildThanTheCoordinatorsRunsACommandUnlessItCannotReadAllSchemas() {
        assertThat(plan(ADD, OLD, OLD, OLD_WITH_OTHER_HANDLERS)).isEqualTo(new OnlyAt(2, false));
        assertThat(plan(ADD, NEW, OLD)).isEqualTo(new OnlyAt(0, true));
        assertThat(plan(ADD, OLD, OLD, NEW, NEW)).isEqualTo(new OnlyAt(2, true));
        assertThat(plan("Bury", OLD, NEW))
                .as("a command that the newer build lacks")
                .isEqualTo(BUSY);
        assertThat(plan(ADD, NEW, UNRELATED)).isEqualTo(BUSY);
    }

    @Test
    void movesRestoresAndTheServicesAuditsWaitForOneBuild() {
        String audit = CommandType.of(TwoReleases.CountPartitions.class).name();
        assertThat(new String[] {MOVE, LOAD, audit}).allMatch(type -> plan(type, OLD, OLD_WITH_OTHER_HANDLERS) == BUSY);
        assertThat(plan(CommandType.of(ListKeys.class).name(), OLD, NEW)).isEqualTo(AS_CONFIGURED);
    }

    @Test
    void onePartitionRunsACommandWhereSettingsMayDifferAndNothingWaits() {
        VoterState otherSettings = withBuild(OLD.build() + 1);
        VoterState anySettings = withBuild(BuildId.withAnySettings(OLD.build()));
        String audit = CommandType.of(TwoReleases.CountPartitions.class).name();

        assertThat(plan(ADD, OLD, OLD, otherSettings)).isEqualTo(new OnlyAt(2, false));
        assertThat(plan(ADD, anySettings, anySettings)).isEqualTo(AS_CONFIGURED);
        assertThat(plan(ADD, OLD, anySettings)).isEqualTo(new OnlyAt(1, false));
        assertThat(new String[] {MOVE, LOAD, audit})
                .allMatch(type -> plan(type, OLD, otherSettings, anySettings) == AS_CONFIGURED);
    }

    @Test
    void aVoteOfTheFirstReleaseGoesWithAnyOneBuildExceptInAMove() {
        assertThat(plan(ADD, NO_BUILD, NEW)).isEqualTo(AS_CONFIGURED);
        assertThat(plan(ADD, NO_BUILD, OLD, NEW)).isEqualTo(BUSY);
        assertThat(plan(MOVE, NO_BUILD, NO_BUILD)).isEqualTo(AS_CONFIGURED);
        assertThat(plan(MOVE, NEW, NO_BUILD)).isEqualTo(BUSY);
    }

    private static VoterState withBuild(long build) {
        return new VoterState(false, build, OLD.schema(), OracleVote.NONE);
    }

    private static VoterState vote(long version, StateMachine service) {
        ServiceSchema code = new CommandExecutor(service, new SizeLimits(1 << 20)).serviceSchema();
        return new VoterState(false, BuildId.of(version << 40, 0), ServiceSchema.EMPTY.after(code), OracleVote.NONE);
    }

    private static ExecutionPlanner.Plan plan(String type, VoterState... voters) {
        SortedMap<Integer, VoterState> votes = new TreeMap<>();
        for (VoterState voter : voters) {
            votes.put(votes.size(), voter);
        }
        BitSet destinations = new BitSet();
        destinations.set(0, voters.length);
        Invocation invocation =
                new Invocation(new Envelope(type, Footprint.everything(), ByteSlice.EMPTY), 0, 0, Invocation.NO_CALLER);
        return new ExecutionPlanner("p0r0").plan(new MultiPartitionCommand(0, destinations, invocation).decided(votes));
    }
}
