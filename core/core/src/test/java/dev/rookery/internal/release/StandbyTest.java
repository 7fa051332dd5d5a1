package dev.rookery.internal.release;

import static dev.rookery.internal.release.RollingCluster.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.recovery.LogReplay;
import dev.rookery.internal.release.Ledger.Deposit;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replica 1 has another build than the active one. */
class StandbyTest {
    /** A build with two commands and a class that the others do not declare. */
    static final class Extended extends Ledger {
        record Note(String text) implements Command<Void> {}

        record NoteEach(List<String> keys) implements Independent<Integer, Integer> {
            @Override
            public Footprint footprint() {
                return Footprint.writes(keys);
            }

            @Override
            public Integer combine(SortedMap<String, Integer> parts) {
                return parts.size();
            }
        }

        static final class Memo extends PRObject {
            String text = "";
        }

        Extended() {
            super(2);
            stores(Memo.class);
            onVoid(Note.class, note -> write(Memo.class, "memo").text = note.text());
            onEachKey(NoteEach.class, (each, key) -> {
                write(Memo.class, key).text = key;
                return key.length();
            });
        }
    }

    private final RollingCluster cluster = new RollingCluster(() -> new Ledger(0));
    private final Ledger standby = new Ledger(1);

    @BeforeEach
    void startStandby() {
        cluster.restart(1, standby);
    }

    @Test
    void aStandbyStoresWhatTheActiveBuildWroteWithoutRunningAHandler() {
        cluster.call(new Deposit("a", 10));
        cluster.submit(new Deposit("frozen", 10));
        cluster.submit(new Ledger.DepositEach(List.of("b", "frozen", "z"), 5));
        cluster.call(new Ledger.DepositLater("c", 7, 100));
        cluster.call(new Ledger.DepositLater("frozen", 7, 100));
        cluster.call(new Ledger.Count());
        cluster.call(new Ledger.Count());
        cluster.pass(TIMEOUT_MILLIS);

        assertThat(cluster.objects(1)).isEqualTo(cluster.objects(0)).containsOnlyKeys("a/", "b/", "c/", "z/", "tally/");
        assertThat(standby.deposits).isZero();
        assertThat(cluster.replica(1).status().problem()).isEmpty();
    }

    @Test
    void largeEffectsAreLoggedInPieces() {
        cluster.call(new Ledger.Attach(1 << 20));
        assertThat(cluster.logged(LogRecord.Effects.class)).hasSize(5);
        assertThat(cluster.objects(1)).isEqualTo(cluster.objects(0)).hasSize(1);

        cluster.call(new Ledger.Attach(0));
        assertThat(cluster.objects(1)).isEmpty();
    }

    @Test
    void theNextLeaderLogsTheEffectsThatTheLastOneDidNotFinish() {
        cluster.lose(record -> record instanceof LogRecord.Effects piece && piece.offset() > 0);
        cluster.call(new Ledger.Attach(1 << 20));
        assertThat(cluster.objects(1)).isEmpty();

        cluster.crash(0);
        cluster.lose(record -> false);
        cluster.pass(100);

        assertThat(cluster.objects(1)).isEqualTo(cluster.objects(2)).hasSize(1);
    }

    @Test
    void aRecoveryWithAnotherBuildReplaysTheLoggedEffectsAndDropsNoCommandThatLacksThem() {
        cluster.call(new Deposit("a", 10));
        cluster.lose(LogRecord.Effects.class::isInstance);
        cluster.call(new Deposit("b", 10));
        Ledger recovering = new Ledger(1);

        LogReplay replay = cluster.replay(recovering);

        assertThat(replay.state().store().reader().get("a", ""))
                .isEqualTo(cluster.objects(0).get("a/"));
        assertThat(replay.droppedCommands()).isEmpty();
        assertThat(recovering.deposits).isOne();
    }

    @Test
    void aStandbyRunsCommandsFromBeforeItsStartWithItsOwnCodeAndIsRepairedIfTheyDiffer() {
        cluster.restart(1, new Ledger(0));
        cluster.pass(TIMEOUT_MILLIS);
        cluster.call(new Deposit("a", 10));
        cluster.call(new Ledger.Count());
        cluster.call(new Ledger.Count());

        cluster.restart(1, standby);
        cluster.pass(TIMEOUT_MILLIS);

        assertThat(standby.deposits).isOne();
        assertThat(cluster.objects(1)).isEqualTo(cluster.objects(0));
        assertThat(cluster.replica(1).divergence().isConfirmed()).isTrue();
    }

    @Test
    void aBuildThatLeavesOutAChangeInPlaceIsRepaired() {
        cluster.restart(1, new Ledger(0));
        cluster.pass(TIMEOUT_MILLIS);
        cluster.call(new Ledger.Count());
        cluster.call(new Ledger.CountQuietly());

        cluster.restart(1, new Ledger(0) {
            @Override
            void countQuietly() {}
        });
        cluster.pass(TIMEOUT_MILLIS);

        assertThat(cluster.objects(1)).isEqualTo(cluster.objects(0));
    }

    @Test
    void aBuildThatFixesAFailedCommandIsRepairedAndDoesNotStop() {
        cluster.restart(1, new Ledger(0));
        cluster.pass(TIMEOUT_MILLIS);
        cluster.submit(new Ledger.Crash());
        cluster.pass(TIMEOUT_MILLIS);

        cluster.restart(1, standby);
        cluster.pass(TIMEOUT_MILLIS);

        assertThat(standby.deposits).isOne();
        assertThat(cluster.objects(1)).isEmpty();
    }

    @Test
    void theCommandsOfOneBatchWaitWhileEarlierOnesHaveTooManyBytesOfEffects() {
        cluster.call(new Deposit("a", 0));
        cluster.drop(LogRecord.Effects.class::isInstance);
        List<List<Outcome>> calls = Stream.generate(() -> cluster.submit(new Ledger.Attach(1 << 20)))
                .limit(5)
                .toList();
        cluster.pass(100);
        assertThat(calls).filteredOn(outcomes -> !outcomes.isEmpty()).hasSize(1);

        cluster.drop(record -> false);
        cluster.elect(2);
        cluster.pass(TIMEOUT_MILLIS);

        assertThat(calls).allMatch(outcomes -> outcomes.size() == 1);
        assertThat(cluster.replica(1).queueDepths().unfinishedCommands()).isZero();
    }

    @Test
    void aLeaderAdmitsNoMoreCommandsWhileTooManyEffectsAreNotLogged() {
        cluster.call(new Deposit("a", 0));
        cluster.drop(LogRecord.Effects.class::isInstance);

        for (int i = 0; i < 3 * RollingCluster.CAPACITY; i++) {
            cluster.submit(new Deposit("a", 1));
            cluster.pass(10);
        }

        assertThat(cluster.replica(1).queueDepths().unfinishedCommands()).isEqualTo(RollingCluster.CAPACITY);
    }

    @Test
    void aStandbyThatWaitsForEffectsIsNotStalled() {
        cluster.lose(LogRecord.Effects.class::isInstance);
        cluster.call(new Deposit("a", 10));

        cluster.pass(20 * TIMEOUT_MILLIS);

        assertThat(cluster.replica(1).queueDepths().unfinishedCommands()).isOne();
        assertThat(cluster.replica(1).needsRestart()).isFalse();
        assertThat(cluster.replica(1).status().problem()).isEmpty();
    }

    @Test
    void aStandbyCountsTowardsTheMajorityThatFailsACommand() {
        cluster.crash(2);

        List<Outcome> outcomes = cluster.submit(new Ledger.Crash());
        cluster.pass(2 * TIMEOUT_MILLIS);

        assertThat(outcomes).map(Outcome::kind).containsExactly(Outcome.Kind.FAILED);
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        assertThat(cluster.objects(1)).isEqualTo(cluster.objects(0));
    }

    @Test
    void aStandbyFollowsCommandsAndClassesThatItsBuildLacks() {
        cluster.restart(0, new Extended());
        cluster.restart(2, new Extended());
        cluster.pass(3 * TIMEOUT_MILLIS);
        assertThat(cluster.isActive(0)).isTrue();

        cluster.call(new Extended.Note("new"));
        cluster.submit(new Extended.NoteEach(List.of("x", "y")));
        cluster.pass(100);

        assertThat(cluster.objects(1)).isEqualTo(cluster.objects(0)).containsOnlyKeys("memo/", "x/", "y/");
    }
}
