package dev.rookery.internal.release;

import static dev.rookery.internal.release.RollingCluster.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codehash.SettingDigests;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.release.Ledger.Deposit;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.schema.ServiceSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SwitchTest {
    /** A build whose accounts the others cannot read, nor it theirs. */
    static final class Incompatible extends StateMachine {
        @WireName("Account")
        static final class TextAccount extends PRObject {
            String cents = "";
        }

        Incompatible() {
            stores(TextAccount.class);
        }
    }

    @WireName("Item")
    static final class Before extends PRObject {
        long size;
    }

    @WireName("Item")
    @JsonIgnoreProperties("size")
    static final class Declared extends PRObject {}

    @WireName("Item")
    static final class After extends PRObject {}

    static final class Stores extends StateMachine {
        Stores(Class<? extends PRObject> type) {
            stores(type);
        }
    }

    private final RollingCluster cluster = new RollingCluster(() -> new Ledger(0));

    @Test
    void equalBuildsLogOneActivationAndNoEffects() {
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        cluster.restart(0, new Ledger(0));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(20L);

        assertThat(cluster.logged(LogRecord.OfRelease.class)).singleElement().isInstanceOf(LogRecord.Activate.class);
    }

    @ParameterizedTest
    @CsvSource({"0,1,2", "0,2,1", "1,0,2", "1,2,0", "2,0,1", "2,1,0"})
    void theNewHandlerTakesOverWhenAMajorityHasItInAnyOrderOfRestarts(int first, int second, int third) {
        cluster.restart(first, new Ledger(1));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        cluster.restart(second, new Ledger(1));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(19L);
        assertThat(cluster.objects(third)).isEqualTo(cluster.objects(first));
        cluster.restart(third, new Ledger(1));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(28L);

        cluster.pass(TIMEOUT_MILLIS);
        assertThat(cluster.activeBuild().logsEffects()).isFalse();
        assertThat(cluster.activeBuild().release()).isEqualTo(2);
    }

    @Test
    void goingBackIsAReleaseLikeAnyOther() {
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(1));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(9L);

        cluster.restart(cluster.leader(), new Ledger(0));

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(19L);
        assertThat(cluster.objects(0)).isEqualTo(cluster.objects(1)).isEqualTo(cluster.objects(2));
    }

    @Test
    void aStandbyThatIsElectedAnswersNobodyAndGivesWay() {
        cluster.restart(1, new Ledger(1));
        cluster.transferLeadership(false);
        cluster.elect(1);
        List<Outcome> outcomes = cluster.submit(new Deposit("a", 10));
        cluster.pass(3 * TIMEOUT_MILLIS);
        assertThat(outcomes).isEmpty();

        cluster.transferLeadership(true);
        cluster.elect(1);

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(20L);
        assertThat(cluster.activeBuild().release()).isEqualTo(1);
    }

    @Test
    void aHandOverThatFailsIsGivenUpAndTriedAgain() {
        cluster.restart(1, new Ledger(1));
        cluster.transferLeadership(false);
        cluster.restart(2, new Ledger(1));
        assertThat(cluster.activeBuild().isSuspended()).isTrue();

        cluster.pass(TIMEOUT_MILLIS);
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);

        cluster.transferLeadership(true);
        cluster.pass(2 * TIMEOUT_MILLIS);
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(19L);
    }

    @Test
    void aDeposedLeadersLateRecordsChangeNothing() {
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(1));
        long release = cluster.activeBuild().release();

        cluster.appendLate(
                release - 1,
                List.of(
                        new LogRecord.Suspend(release - 1),
                        new LogRecord.Activate(
                                release - 1, 42, ServiceSchema.EMPTY.toBytes(), SettingDigests.NONE, false)));

        assertThat(cluster.activeBuild().release()).isEqualTo(release);
        assertThat(cluster.isActive(1)).isTrue();
    }

    @Test
    void aCommandThatAnEarlierReleasesLeaderCheckedDoesNotRun() {
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(1));
        cluster.call(new Deposit("a", 10));
        List<LogRecord> late = new ArrayList<>();
        cluster.lose(record ->
                record instanceof LogRecord.Submit submit && submit.requests().count() > 0 && late.add(record));
        List<Outcome> outcomes = cluster.submit(new Deposit("a", 10));
        cluster.pass(10);
        assertThat(late).hasSize(1);
        Map<String, ByteSlice> before = cluster.objects(1);

        cluster.appendLate(1, late);
        assertThat(cluster.objects(1)).isEqualTo(before);

        cluster.lose(record -> false);
        cluster.pass(3 * TIMEOUT_MILLIS);
        assertThat(outcomes).hasSize(1);
        assertThat(cluster.call(new Deposit("a", 1))).isEqualTo(18L);
    }

    @Test
    void theLastReplicaOfTheActiveBuildDrainsBeforeItStopsAndAStandbyTakesOver() {
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(2));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        Replica last = cluster.replica(0);

        assertThat(last.drain()).isFalse();
        cluster.pass(100);
        assertThat(last.drain()).isTrue();
        cluster.crash(0);

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(19L);
    }

    @Test
    void aFollowerWhoseStopEndsTheMajorityWaitsUntilNoCommandIsOpen() {
        assertThat(cluster.replica(2).drain()).isTrue();
        cluster.crash(2);
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);

        assertThat(cluster.replica(1).drain()).isFalse();
        cluster.pass(20);
        assertThat(cluster.replica(1).drain()).isTrue();
        List<Outcome> outcomes = cluster.submit(new Deposit("a", 10));
        cluster.pass(100);
        assertThat(outcomes).isEmpty();

        cluster.restart(1, new Ledger(0));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(30L);
    }

    @Test
    void anOvertakenReplicaIsReadyAndHasNoProblem() {
        cluster.restart(1, new StandbyTest.Extended());
        cluster.restart(2, new StandbyTest.Extended());
        cluster.call(new StandbyTest.Extended.Note("only the new build reads this"));
        cluster.pass(TIMEOUT_MILLIS);

        assertThat(cluster.replica(0).status().ready()).isTrue();
        assertThat(cluster.replica(0).status().problem()).isEmpty();
    }

    @Test
    void anAcknowledgedCommandWhoseEffectsWereLostWaitsForItsBuildToReturn() {
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(2));
        cluster.call(new Deposit("a", 0));
        cluster.drop(record -> record instanceof LogRecord.Effects || record instanceof LogRecord.OfDigests);
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        cluster.crash(0);
        cluster.drop(record -> false);

        List<Outcome> outcomes = cluster.submit(new Deposit("b", 10));
        cluster.pass(5 * TIMEOUT_MILLIS);
        assertThat(cluster.logged(LogRecord.EffectsGap.class)).hasSize(1);
        assertThat(outcomes).isEmpty();

        cluster.start(0, new Ledger(0));
        cluster.pass(5 * TIMEOUT_MILLIS);
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(20L);
        assertThat(cluster.objects(0)).isEqualTo(cluster.objects(1)).isEqualTo(cluster.objects(2));
    }

    @Test
    void aCrashOfAllReplicasJustAfterARepairedOneHasTakenOverLosesNothing() {
        RollingCluster durable = new RollingCluster(() -> new Ledger(0), true);
        durable.call(new Deposit("a", 10));
        durable.restart(1, new Ledger(1));
        durable.restart(2, new Ledger(2));
        durable.pass(TIMEOUT_MILLIS / 10);
        durable.restart(0, new Ledger(1));
        for (int waited = 0; !durable.isActive(1) && waited < 2 * TIMEOUT_MILLIS; waited += 10) {
            durable.pass(10);
        }
        assertThat(durable.call(new Deposit("a", 10))).isEqualTo(19L);

        IntStream.range(0, 3).forEach(durable::crash);
        IntStream.range(0, 3).forEach(replica -> durable.start(replica, new Ledger(1)));
        durable.pass(3 * TIMEOUT_MILLIS);

        assertThat(durable.call(new Deposit("a", 10))).isEqualTo(28L);
    }

    @Test
    void aHandOverTakesNoLongerThanAChangeOfLeader() {
        cluster.call(new Deposit("a", 10));
        cluster.transferLeadership(false);
        int changeOfLeader = millisOfACallWhileElecting(2);
        cluster.elect(0);
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(1));
        cluster.pass(TIMEOUT_MILLIS / 4);
        assertThat(cluster.activeBuild().isSuspended()).isTrue();

        assertThat(millisOfACallWhileElecting(2)).isEqualTo(changeOfLeader);
        assertThat(cluster.isActive(2)).isTrue();
    }

    @Test
    void onlyTheLastReplicaOfTheActiveBuildExtendsItsDrainAndNotForEver() {
        cluster.restart(1, new Ledger(1));
        cluster.lose(LogRecord.Suspend.class::isInstance);
        cluster.replica(2).drain();
        assertThat(cluster.replica(2).extendsDrain()).isFalse();
        cluster.restart(2, new Ledger(2));
        Replica last = cluster.replica(0);

        last.drain();
        cluster.pass(4 * TIMEOUT_MILLIS);
        assertThat(last.drain()).isFalse();
        assertThat(last.extendsDrain()).isTrue();

        cluster.pass(TIMEOUT_MILLIS);
        assertThat(last.extendsDrain()).isFalse();
    }

    @Test
    void aStandbyTakesOverWhenTheActiveBuildIsGone() {
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(2));
        cluster.call(new Deposit("a", 10));

        cluster.crash(0);
        cluster.pass(3 * TIMEOUT_MILLIS);

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(19L);
    }

    @Test
    void aStartIsNotRefusedForASchemaThatALaterReleaseHasLeftBehind() {
        RollingCluster renaming = new RollingCluster(() -> new Stores(Before.class));
        for (Class<? extends PRObject> type : List.of(Declared.class, After.class)) {
            for (int replica = 0; replica < 3; replica++) {
                renaming.restart(replica, new Stores(type));
                renaming.pass(TIMEOUT_MILLIS);
            }
        }

        assertThat(renaming.isActive(2)).isTrue();
    }

    @Test
    void aBuildThatCannotReadTheSchemaDoesNotStart() {
        cluster.call(new Deposit("a", 10));

        assertThatThrownBy(() -> cluster.restart(1, new Incompatible()))
                .isInstanceOf(ReplicaFatalError.class)
                .hasMessageContainingAll("cannot read what the partition stores", "cents");
    }

    /** In the cluster's time, in which a log entry takes one millisecond and a message none. */
    private int millisOfACallWhileElecting(int replica) {
        cluster.elect(replica);
        List<Outcome> outcomes = cluster.submit(new Deposit("a", 10));
        int millis = 0;
        for (; outcomes.isEmpty() && millis < TIMEOUT_MILLIS; millis++) {
            cluster.pass(1);
        }
        return millis;
    }
}
