package dev.rookery.internal.consensus;

import static dev.rookery.internal.consensus.EngineListener.NO_LEADER;
import static dev.rookery.internal.consensus.TestGroup.LEADER_TIMEOUT;
import static dev.rookery.internal.consensus.TestGroup.MAX_ENTRY_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every engine must do, on real sockets. An engine's module extends it and names its provider. The tests mostly
 * wait, so they run side by side.
 */
public abstract class EngineSuite extends GroupFixture {
    private static final int MIB = 1 << 20;

    /** So many bytes of entries later, the engine no longer has an entry. */
    protected abstract int retainedBytes();

    protected final void outrunTheLog() {
        group.write(retainedBytes() / MIB + 1, MIB);
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @ValueSource(ints = {1, 2, 3, 5})
    void allReplicasGetTheSameEntriesAtTheSamePositions(int size) throws IOException {
        start(size);
        group.write(100, 100);
        group.write(2, MAX_ENTRY_BYTES);
        group.awaitAgreement();
        assertThat(group.host(size - 1).ledger().number()).isEqualTo(102);
    }

    @Test
    @Execution(CONCURRENT)
    void anEntryOverTheLimitIsRefusedAndTheGroupGoesOn() throws IOException {
        Engine leader = startAtLeader(3);
        assertThatThrownBy(() -> leader.propose(new byte[MAX_ENTRY_BYTES + 1]))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(Integer.toString(MAX_ENTRY_BYTES));
        group.write(1, 100);
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void anIdleGroupReplacesItsLeader() throws IOException {
        int leader = start(3);
        group.kill(leader);
        assertThat(group.awaitLeader()).isNotEqualTo(leader);
        group.write(10, 100);
        group.awaitAgreement();
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @ValueSource(ints = {100, MAX_ENTRY_BYTES})
    void fiveReplicasLoseTwoLeadersUnderLoadAndNoEntry(int bytes) throws Exception {
        start(5);
        try (var load = group.load(bytes)) {
            for (int kills = 0; kills < 2; kills++) {
                group.awaitWrites(3);
                group.kill(group.awaitLeader());
            }
            group.awaitWrites(3);
        }
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void aLeaderWithoutAQuorumStepsDownAndOrdersNothing() throws IOException {
        int leader = start(3);
        group.kill((leader + 1) % 3);
        group.kill((leader + 2) % 3);
        group.engine(leader).propose(AppliedEntries.entry(1, 100));
        group.await("no leader", () -> group.host(leader).leader() == NO_LEADER);
        assertThat(group.within(
                        LEADER_TIMEOUT, () -> group.host(leader).ledger().number() > 0))
                .isFalse();
    }

    @Test
    @Execution(CONCURRENT)
    void aRestartedLeaderRejoinsAnIdleGroupAndCountsInItsQuorum() throws IOException {
        int first = start(3);
        group.write(10, 100);
        group.kill(first);
        group.start(first);
        int second = group.awaitLeader();
        group.kill(second == first ? (first + 1) % 3 : second);
        group.write(10, 100);
        group.awaitAgreement();
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @ValueSource(ints = {2, 3, 5})
    void everyReplicaRestartsInTurnUnderLoad(int size) throws Exception {
        start(size);
        try (var load = group.load(64 << 10)) {
            for (int replica = 0; replica < size; replica++) {
                group.awaitWrites(50);
                group.kill(replica);
                group.start(replica);
                group.awaitLeader();
            }
            group.awaitWrites(50);
        }
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void aReplicaThatTheLogHasOutrunRestoresUntilItSucceeds() throws IOException {
        int follower = (start(3) + 1) % 3;
        group.kill(follower);
        outrunTheLog();
        TestListener host = group.newHost(follower);
        host.failRestores(2);
        group.start(group.settings(follower), host);
        group.awaitLeader();
        group.write(10, 100);
        group.awaitAgreement();
        assertThat(host.restores()).isPositive();
    }

    @Test
    @Execution(CONCURRENT)
    void aBlockedFollowerHoldsUpNobodyAndCatchesUp() throws IOException {
        int leader = start(3);
        TestListener follower = group.host((leader + 1) % 3);
        follower.pause();
        for (int i = 0; i < 3; i++) {
            outrunTheLog();
        }
        follower.resume();
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void anUnfitLeaderHandsOverWhileItsHostBlocksAndStillCountsInTheQuorum() throws IOException {
        int unfit = start(3);
        group.host(unfit).pause();
        group.engine(unfit).propose(AppliedEntries.entry(1, 100));

        group.engine(unfit).setFitToLead(false);

        group.await("another leader", () -> leads((unfit + 1) % 3) || leads((unfit + 2) % 3));
        group.kill(leads((unfit + 1) % 3) ? (unfit + 2) % 3 : (unfit + 1) % 3);
        group.write(10, 100);
        group.host(unfit).resume();
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void theLeadershipGoesPastUnfitReplicasToTheFitOneUnderLoad() throws Exception {
        int leader = start(3);
        int fit = (leader + 2) % 3;
        try (var load = group.load(100)) {
            group.engine((leader + 1) % 3).setFitToLead(false);
            group.engine(leader).setFitToLead(false);

            group.await("the fit one to lead", () -> leads(fit));
            group.awaitWrites(10);
        }
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void anUnfitReplicaThatWinsAnElectionHandsOverOnceAPeerIsFit() throws IOException {
        int dead = start(3);
        group.engine((dead + 1) % 3).setFitToLead(false);
        group.engine((dead + 2) % 3).setFitToLead(false);
        group.kill(dead);
        int other = 3 - dead - group.awaitLeader();
        group.write(3, 100);

        group.engine(other).setFitToLead(true);

        group.await("the fit one to lead", () -> leads(other));
    }

    private boolean leads(int replica) {
        return group.host(replica).leader() == replica;
    }

    @Test
    @Execution(CONCURRENT)
    void closeInterruptsABlockedDelivery() throws IOException {
        int follower = (start(3) + 1) % 3;
        TestListener host = group.host(follower);
        host.pause();
        group.write(10, 100);
        group.await("a blocked delivery", host::blocked);
        group.kill(follower);
        assertThat(host.blocked()).isFalse();
    }

    @Test
    @Execution(CONCURRENT)
    void aDeliveryThatThrowsStopsTheEngineAndIsReported() throws IOException {
        Engine engine = startAtLeader(1);
        Error fault = new Error("out of luck");
        group.host(0).failDeliveries(fault);
        engine.propose(AppliedEntries.entry(1, 100));
        assertThat(await().atMost(Duration.ofMinutes(1)).until(group::takeFailure, Objects::nonNull))
                .hasRootCause(fault);
    }

    @Test
    @Execution(CONCURRENT)
    void aReplicaOfAnotherGroupGetsNothing() throws IOException {
        int follower = (start(3) + 1) % 3;
        group.kill(follower);

        TestListener stranger = group.start(
                group.settings("other", follower, group.addresses(), LEADER_TIMEOUT), group.newHost(follower));
        group.write(10, 100);
        assertThat(group.within(LEADER_TIMEOUT, () -> stranger.leader() != NO_LEADER || stranger.position() > 0))
                .isFalse();
    }

    @Test
    @Execution(CONCURRENT)
    void strayBytesOnThePortsChangeNothing() throws IOException {
        start(3);
        Random random = new Random(1);
        for (int replica = 0; replica < 3; replica++) {
            for (int length : new int[] {0, 1, 55, 56, 4096}) {
                byte[] noise = new byte[length];
                random.nextBytes(noise);
                InetSocketAddress address = group.address(replica);
                try (var socket = new Socket(address.getAddress(), address.getPort())) {
                    socket.getOutputStream().write(noise);
                    group.write(1, 100);
                }
            }
        }
        group.awaitAgreement();
        assertThat(group.host(0).ledger().number()).isEqualTo(15);
    }
}
