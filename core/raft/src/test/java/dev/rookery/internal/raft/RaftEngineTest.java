package dev.rookery.internal.raft;

import static dev.rookery.internal.consensus.DurableEngine.NOBODY;
import static dev.rookery.internal.consensus.EngineListener.NO_LEADER;
import static dev.rookery.internal.consensus.TestGroup.LEADER_TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.consensus.AppliedEntries;
import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.EngineSuite;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.consensus.TestGroup;
import dev.rookery.internal.consensus.TestListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.util.ProtoUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

class RaftEngineTest extends EngineSuite {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Override
    protected String providerName() {
        return "raft";
    }

    @Override
    protected int retainedBytes() {
        return 4 * TestGroup.SNAPSHOT_BYTES;
    }

    @Test
    @Execution(CONCURRENT)
    void aFollowerCatchesUpWhereverTheLeadersLogStarts() throws IOException {
        int follower = (start(3) + 1) % 3;
        // An entry this large has a segment and a snapshot of its own, so one of these has it start at the follower's
        // end.
        for (int missed = 1; missed <= 3; missed++) {
            int leader = group.awaitLeader();
            follower = follower == leader ? (leader + 1) % 3 : follower;
            group.write(1, TestGroup.SNAPSHOT_BYTES);
            group.awaitAgreement();
            group.kill(follower);
            group.write(missed, TestGroup.SNAPSHOT_BYTES);
            group.start(follower);
            group.awaitAgreement();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aGroupThatStopsWholeComesBackWithAllThatItOrdered() throws IOException {
        start(3);
        outrunTheLog();
        group.write(10, 100);
        IntStream.range(0, 3).forEach(group::kill);

        group.start(0);
        group.start(2);

        group.awaitAgreement();
        assertThat(group.host(0).ledger().number()).isEqualTo(group.written());
    }

    @Test
    @Execution(CONCURRENT)
    void proposalsThatAreInFlightTogetherKeepTheirOrder() throws IOException {
        start(3);
        group.write(1, 100);

        // The ledger fails on a number that comes too early. An election can lose the open proposals.
        await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInSameThread().until(() -> {
            int leader = group.awaitLeader();
            long before = group.host(leader).ledger().number();
            for (int number = 1; number <= 500; number++) {
                engine(leader).propose(AppliedEntries.entry(before + number, number % 50 == 0 ? 200_000 : 100));
            }
            return group.within(
                    LEADER_TIMEOUT.multipliedBy(10),
                    () -> group.host(leader).ledger().number() == before + 500);
        });
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void theLogOnDiskStaysBounded() throws IOException {
        start(1);

        group.write(30, 1 << 20);

        group.await("a short log", () -> bytesOnDisk() < 6 << 20);
    }

    @Test
    @Execution(CONCURRENT)
    void anAppliedEntryLeavesTheHeapOnceItsSegmentHasClosed() throws IOException {
        start(1);
        group.write(1, 100);
        WeakReference<byte[]> entry = proposeNext(200_000);
        proposeNext(100_000);

        group.await("the entry to be garbage", () -> {
            proposeNext(10);
            System.gc();
            return entry.refersTo(null);
        });
    }

    private WeakReference<byte[]> proposeNext(int bytes) {
        long number = group.host(0).ledger().number() + 1;
        byte[] entry = AppliedEntries.entry(number, bytes);
        engine(0).propose(entry);
        group.await("the entry", () -> group.host(0).ledger().number() == number);
        return new WeakReference<>(entry);
    }

    @Test
    @Execution(CONCURRENT)
    void aReadIndexCoversWhatAnyReplicaHasAndIsDeliveredWithNoFurtherEntry() throws IOException {
        int leader = start(3);
        for (int round = 0; round < 30; round++) {
            group.write(1, 100);
            int reader = round % 3;
            long written = group.host(leader).position();

            long index = readIndex(reader);

            assertThat(index).isGreaterThanOrEqualTo(written);
            group.await("the index", () -> group.host(reader).position() >= index);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aLeaderThatHearsNobodyGivesNoReadIndexThoughNothingWasWrittenSinceTheLast() throws IOException {
        int leader = start(3);
        group.write(1, 100);
        readIndex(leader);
        // Side by side, so that the leader has no time to step down.
        IntStream.of(1, 2).parallel().forEach(other -> group.kill((leader + other) % 3));

        assertThat(engine(leader).readIndex()).failsWithin(PATIENCE).withThrowableOfType(ExecutionException.class);
    }

    @Test
    @Execution(CONCURRENT)
    void aLeaderThatHearsNobodyResignsThoughItsHostKeepsProposing() throws IOException {
        int leader = start(3);
        ScheduledExecutorService host = Executors.newSingleThreadScheduledExecutor();
        try {
            Future<?> proposals = host.scheduleWithFixedDelay(
                    () -> engine(leader).propose(AppliedEntries.entry(1, 100)), 0, 20, TimeUnit.MILLISECONDS);
            IntStream.of(1, 2).parallel().forEach(other -> group.kill((leader + other) % 3));

            group.await("no leader", () -> group.host(leader).leader() == NO_LEADER);
            assertThat(proposals).isNotDone();
        } finally {
            host.shutdownNow();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aWipedReplicaCountsInNoQuorumOfTheOneThatHadItsAddress() throws IOException {
        int leader = start(3);
        int wiped = (leader + 1) % 3;
        group.kill(wiped);
        group.startNewcomer(TestGroup.member(wiped, 77, group.address(wiped)));
        group.kill((leader + 2) % 3);

        group.engine(leader).propose(AppliedEntries.entry(1, 100));

        group.await("no leader", () -> group.host(leader).leader() == NO_LEADER);
        assertThat(group.within(
                        LEADER_TIMEOUT, () -> group.host(leader).ledger().number() > 0))
                .isFalse();
    }

    @Test
    @Execution(CONCURRENT)
    void aNewcomerReplacesADeadMemberAfterTheLogIsGoneAndThenCarriesTheQuorum() throws Exception {
        int dead = (start(3) + 1) % 3;
        group.kill(dead);
        outrunTheLog();
        Member newcomer = TestGroup.member(7, 77, TestGroup.freeAddresses(1).get(0));
        try (var load = group.load(100)) {
            TestListener host = group.startNewcomer(newcomer);

            order(leader -> leader.changeMembers(dead, newcomer));

            group.kill(group.awaitLeader());
            group.awaitWrites(10);
            assertThat(host.restores()).isPositive();
            assertThat(host.configuration().members()).hasSize(3).contains(newcomer);
        }
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void aNewcomerIsNotReadyWhileTheOldMembersAreStillNeeded() throws IOException {
        int leader = start(3);
        int dead = (leader + 1) % 3;
        int away = (leader + 2) % 3;
        Member newcomer = TestGroup.member(7, 77, TestGroup.freeAddresses(1).get(0));
        group.kill(dead);
        // Ratis does not step down while it waits for the newcomer.
        Future<?> change = engine(leader).changeMembers(dead, newcomer);
        group.kill(away);
        TestListener host = group.startNewcomer(newcomer);
        ScheduledExecutorService proposer = Executors.newSingleThreadScheduledExecutor();
        try {
            // These keep Ratis from stepping down afterwards.
            Future<?> proposals = proposer.scheduleWithFixedDelay(
                    () -> engine(leader).propose(AppliedEntries.entry(1, 100)), 0, 20, TimeUnit.MILLISECONDS);

            group.await(
                    "both sets of members", () -> host.configuration().members().contains(newcomer));
            assertThat(group.within(LEADER_TIMEOUT, () -> host.leader() != NO_LEADER))
                    .isFalse();
            assertThat(change).isNotDone();
            assertThat(proposals).isNotDone();
        } finally {
            proposer.shutdownNow();
        }

        group.start(away);

        group.await("a leader", () -> host.leader() != NO_LEADER);
    }

    @Test
    @Execution(CONCURRENT)
    void aRemovedMemberStopsAndTheRestGoOn() throws IOException {
        int removed = (start(3) + 1) % 3;

        int changer = order(leader -> leader.changeMembers(removed, null));

        assertThat(group.host(changer).configuration().members()).hasSize(2);

        assertThat(await().atMost(PATIENCE).until(group::takeFailure, Objects::nonNull))
                .hasMessageContaining("removed");
        group.kill(removed);
        group.write(3, 100);
        order(leader -> leader.changeMembers(NOBODY, null));
        group.awaitAgreement();
    }

    @Test
    @Execution(CONCURRENT)
    void leadershipGoesToTheReplicaNamed() throws IOException {
        int successor = (start(3) + 1) % 3;

        order(leader -> leader.transferLeadership(successor));

        group.await("the successor", () -> group.host(successor).leader() == successor);
        group.write(3, 100);
    }

    @Test
    @Execution(CONCURRENT)
    void aDeposedLeadersNoticeOfASnapshotChangesNoMembers() throws IOException {
        start(1);
        Member self = TestGroup.member(0, 0, group.address(0));
        Member deposed = TestGroup.member(1, 1, TestGroup.freeAddresses(1).get(0));
        try (ScriptedPeer peer = new ScriptedPeer(
                group.settings("test", 1, List.of(group.address(0), group.address(0)), LEADER_TIMEOUT), self)) {
            assertThat(peer.call(
                            RpcFrame.Kind.INSTALL_SNAPSHOT,
                            noticeOfTermZero(RatisPeers.peer(deposed), RatisPeers.peer(self)),
                            InstallSnapshotReplyProto.parser()))
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("The term 0 is over");
        }

        group.write(1, 100);
        assertThat(group.host(0).configuration().members()).containsExactly(self);
    }

    /** Every new member gets a notice of a snapshot, which here names the entry that it holds. */
    @Test
    @Execution(CONCURRENT)
    void aNewcomerThatHoldsTheLeadersFirstEntryGetsTheRest() throws IOException {
        start(1);
        group.write(3, 100);
        RaftPeer leader = RatisPeers.peer(TestGroup.member(0, 0, group.address(0)));
        Member newcomer = TestGroup.member(7, 77, TestGroup.freeAddresses(1).get(0));
        TestListener host = group.startNewcomer(newcomer);
        AppendEntriesRequestProto first = AppendEntriesRequestProto.newBuilder()
                .setServerRequest(header(leader, RatisPeers.peer(newcomer)))
                .setLeaderTerm(1)
                .setLeaderCommit(-1)
                .setInitializing(true)
                .addEntries(LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setConfigurationEntry(
                                RaftConfigurationProto.newBuilder().addPeers(leader.getRaftPeerProto())))
                .build();
        try (ScriptedPeer peer = new ScriptedPeer(group.settings(0), newcomer)) {
            assertThat(peer.call(RpcFrame.Kind.APPEND_ENTRIES, first, AppendEntriesReplyProto.parser()))
                    .succeedsWithin(PATIENCE);
        }

        order(engine -> engine.changeMembers(NOBODY, newcomer));

        group.awaitAgreement();
        assertThat(host.restores()).isZero();
    }

    private static RaftRpcRequestProto header(RaftPeer from, RaftPeer to) {
        RaftGroupId id = RaftGroupId.valueOf(UUID.nameUUIDFromBytes("test".getBytes(UTF_8)));
        return RaftRpcRequestProto.newBuilder()
                .setRequestorId(from.getId().toByteString())
                .setReplyId(to.getId().toByteString())
                .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(id))
                .build();
    }

    /** It names both as the members. */
    private static InstallSnapshotRequestProto noticeOfTermZero(RaftPeer from, RaftPeer to) {
        return InstallSnapshotRequestProto.newBuilder()
                .setServerRequest(header(from, to))
                .setLeaderTerm(0)
                .setNotification(InstallSnapshotRequestProto.NotificationProto.newBuilder()
                        .setFirstAvailableTermIndex(TermIndex.valueOf(0, 9).toProto()))
                .setLastRaftConfigurationLogEntryProto(LogEntryProto.newBuilder()
                        .setIndex(5)
                        .setConfigurationEntry(RaftConfigurationProto.newBuilder()
                                .addPeers(from.getRaftPeerProto())
                                .addPeers(to.getRaftPeerProto())))
                .build();
    }

    private DurableEngine engine(int replica) {
        return (DurableEngine) group.engine(replica);
    }

    /** An election can come in between. */
    private long readIndex(int replica) {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() -> engine(replica).readIndex().get(), index -> true);
    }

    /** Of whoever leads, as an operator would until it is done. Returns the leader that has done it. */
    private int order(Function<DurableEngine, CompletableFuture<Void>> order) {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(
                        () -> {
                            int leader = IntStream.range(0, 3)
                                    .filter(replica -> group.host(replica) != null
                                            && group.host(replica).leader() == replica)
                                    .findFirst()
                                    .orElseThrow();
                            order.apply(engine(leader)).get();
                            return leader;
                        },
                        Objects::nonNull);
    }

    private long bytesOnDisk() {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        } catch (IOException | UncheckedIOException deletedMeanwhile) {
            return Long.MAX_VALUE;
        }
    }
}
