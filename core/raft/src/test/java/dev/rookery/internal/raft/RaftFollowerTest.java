package dev.rookery.internal.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.internal.consensus.AppliedEntries;
import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.consensus.TestGroup;
import dev.rookery.internal.consensus.TestListener;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.RaftServerAsynchronousProtocol;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogBase;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ProtoUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test plays the leader of one real follower, whose timeout is too long for it to call an election. */
class RaftFollowerTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Member self;
    private Member leader;
    private TestGroup group;
    private TestListener host;
    private EngineSettings settings;
    private Engine follower;
    private ScriptedPeer channel;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        RaftProvider provider = new RaftProvider();
        group = new TestGroup(provider, 2, directory);
        self = TestGroup.member(0, 0, group.address(0));
        leader = TestGroup.member(1, 1, group.address(1));
        host = group.newHost(0);
        settings = settings(directory);
        follower = provider.start(settings, host);
        channel = dial();
    }

    @AfterEach
    void stop() {
        channel.close();
        follower.close();
    }

    @Test
    void aLongerRepeatOfEntriesUnderWayIsLoggedOnceItIsAcknowledged() {
        // So many that they are still being written when the repeat arrives.
        List<AppendEntriesReplyProto> replies = send(firstEntries(1, 1000), firstEntries(1, 1001));

        assertThat(replies).extracting(AppendEntriesReplyProto::getResult).containsOnly(SUCCESS);
        assertThat(replies).extracting(AppendEntriesReplyProto::getMatchIndex).containsExactly(999L, 1000L);
        assertThat(send(heartbeat(1)).get(0).getNextIndex()).isEqualTo(1001);
    }

    @Test
    void aHeartbeatThatNamesNoEntryDoesNotCommitADeposedLeadersFirst() {
        send(firstEntries(1, 1));

        assertThat(send(heartbeat(2).setLeaderCommit(0)).get(0).getFollowerCommit())
                .isEqualTo(-1);
        assertThat(send(firstEntries(2, 2)).get(0).getResult()).isEqualTo(SUCCESS);
    }

    @Test
    void aRepeatOfTheFirstEntryDoesNotCommitADeposedLeadersSecond() {
        send(firstEntries(1, 2));

        assertThat(send(firstEntries(1, 1).setLeaderTerm(2).setLeaderCommit(1))
                        .get(0)
                        .getFollowerCommit())
                .isZero();
    }

    @Test
    void itTakesNothingFromAnotherGroupOrForAnotherMemberOrInAnothersName() {
        EngineSettings stranger = group.settings("other", 1, group.addresses(), PATIENCE);
        Member predecessor = TestGroup.member(0, 77, group.address(0));
        AppendEntriesRequestProto.Builder forged = firstEntries(1, 1);
        forged.getServerRequestBuilder().setRequestorId(RatisPeers.id(2, 2).toByteString());

        try (ScriptedPeer ofAnotherGroup = new ScriptedPeer(stranger, self);
                ScriptedPeer toAnotherMember = new ScriptedPeer(group.settings(1), predecessor);
                ScriptedPeer forger = dial()) {
            assertThat(List.of(
                            call(ofAnotherGroup, firstEntries(1, 1)),
                            call(toAnotherMember, firstEntries(1, 1)),
                            call(forger, forged)))
                    .allSatisfy(reply ->
                            assertThat(reply).failsWithin(PATIENCE).withThrowableOfType(ExecutionException.class));
        }
        assertThat(send(heartbeat(1)).get(0).getNextIndex()).isZero();
    }

    @Test
    void aMalformedRequestEndsOnlyItsConnection() {
        try (ScriptedPeer peer = dial()) {
            assertThat(peer.call(RpcFrame.Kind.REPLY, heartbeat(1).build(), AppendEntriesReplyProto.parser()))
                    .failsWithin(PATIENCE)
                    .withThrowableOfType(ExecutionException.class);
        }
        assertThat(send(firstEntries(1, 1)).get(0).getResult()).isEqualTo(SUCCESS);
    }

    @Test
    void itStopsIfItsLogKeepsRefusingEntries() {
        send(firstEntries(2, 1));
        AppendEntriesRequestProto.Builder ofAnEarlierTerm =
                firstEntries(2, 1).setPreviousLog(TermIndex.valueOf(2, 0).toProto());
        ofAnEarlierTerm.getEntriesBuilder(0).setIndex(1).setTerm(1);

        for (int attempt = 0; attempt < 3; attempt++) {
            assertThat(group.takeFailure()).isNull();
            assertThat(call(channel, ofAnEarlierTerm))
                    .failsWithin(PATIENCE)
                    .withThrowableOfType(ExecutionException.class);
        }
        assertThat(group.takeFailure()).hasMessageContaining("takes no more entries");
    }

    @Test
    void aShorterRepeatLeavesTheMembersOfALaterEntry() {
        AppendEntriesRequestProto.Builder longer = firstEntries(1, 2);
        longer.getEntriesBuilder(1)
                .getConfigurationEntryBuilder()
                .addPeers(RatisPeers.peer(self).getRaftPeerProto())
                .addPeers(RatisPeers.peer(leader).getRaftPeerProto());

        assertThat(send(longer, firstEntries(1, 1)))
                .extracting(AppendEntriesReplyProto::getMatchIndex)
                .containsExactly(1L, 0L);
        send(heartbeat(1).setPreviousLog(TermIndex.valueOf(1, 1).toProto()).setLeaderCommit(1));

        // It names a leader only as a member.
        group.await("its leader", () -> host.leader() == leader.replica());
        assertThat(host.configuration().members()).containsExactly(self, leader);
    }

    @Test
    void whatItHasAcknowledgedIsOnRecordBeforeTheReplyAndUntilALeaderCutsItOff() throws IOException {
        Path promises = LogFiles.of(settings).acknowledgedState();
        send(firstEntries(1, 500));
        assertThat(AcknowledgedState.read(promises)).isEqualTo(new AcknowledgedState(1, "", 500, 0, 0));

        send(firstEntries(2, 3));
        assertThat(AcknowledgedState.read(promises)).isEqualTo(new AcknowledgedState(2, "", 3, 0, 0));

        stop();
        follower = new RaftProvider().start(settings, host);
        assertThat(host.problem()).isEmpty();
    }

    @Test
    void itFetchesNoSnapshotIfItHoldsTheEntryThatTheNoticeNames() throws IOException {
        restartWithPeersSnapshot(new LogPosition(21, 1));
        send(firstEntries(1, 32));

        assertThat(notifyOfSnapshot(2, TermIndex.valueOf(1, 10))).isEqualTo(InstallSnapshotResult.SUCCESS);

        assertThat(acknowledged().position()).isEqualTo(32);
        assertThat(send(entryAfter(2, TermIndex.valueOf(1, 31))).get(0).getMatchIndex())
                .isEqualTo(32);
    }

    @Test
    void aDeposedLeadersEntriesDoNotOutlastASnapshotThatEndsBeforeThem() throws IOException {
        restartWithPeersSnapshot(new LogPosition(21, 2));
        AppendEntriesRequestProto.Builder stale = firstEntries(1, 32);
        stale.getEntriesBuilder(15)
                .getConfigurationEntryBuilder()
                .addPeers(RatisPeers.peer(leader).getRaftPeerProto());
        send(stale.setInitializing(true));
        group.await("the stale members", () -> host.configuration().members().contains(leader));
        TermIndex named = TermIndex.valueOf(2, 10);

        assertThat(notifyOfSnapshot(2, named)).isEqualTo(InstallSnapshotResult.IN_PROGRESS);
        assertThat(acknowledged()).isEqualTo(new AcknowledgedState(2, "", 10, 0, 0));
        group.await("the earlier members", () -> host.configuration().members().isEmpty());
        await().atMost(PATIENCE).until(() -> notifyOfSnapshot(2, named) == InstallSnapshotResult.SNAPSHOT_INSTALLED);

        assertThat(send(entryAfter(2, TermIndex.valueOf(2, 20))).get(0).getMatchIndex())
                .isEqualTo(21);
        assertThat(acknowledged().position()).isEqualTo(22);
        assertThat(send(heartbeat(2).setPreviousLog(TermIndex.valueOf(1, 5).toProto()))
                        .get(0)
                        .getResult())
                .isEqualTo(AppendEntriesReplyProto.AppendResult.INCONSISTENCY);
    }

    @Test
    void aRequestForAReadIndexTimesOutWhileTheLoopHangs(@TempDir Path directory) throws IOException {
        CompletableFuture<Void> hanging = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        stop();
        // The loop reports the state of a link once a request has used the link.
        follower = new RaftProvider()
                .start(
                        settings(directory, TestGroup.LEADER_TIMEOUT),
                        replacing(
                                host,
                                "linkChanged",
                                () -> {
                                    hanging.complete(null);
                                    return released.join();
                                },
                                EngineListener.class));
        channel = dial();
        DurableEngine engine = (DurableEngine) follower;
        AppendEntriesRequestProto.Builder members = firstEntries(1, 1).setInitializing(true);
        members.getEntriesBuilder(0)
                .getConfigurationEntryBuilder()
                .addPeers(RatisPeers.peer(leader).getRaftPeerProto());
        try {
            send(members);
            await().atMost(PATIENCE).until(() -> {
                assertThat(engine.readIndex()).failsWithin(PATIENCE).withThrowableOfType(ExecutionException.class);
                return hanging.isDone();
            });

            assertThat(engine.readIndex())
                    .failsWithin(PATIENCE)
                    .withThrowableOfType(ExecutionException.class)
                    .withCauseInstanceOf(TimeoutException.class);
        } finally {
            released.complete(null);
        }
    }

    @Test
    void itAcknowledgesNothingBeyondTheFsyncedIndex() throws IOException {
        stop();
        RaftServer.Division real = launch();
        try {
            RaftLog lagging = replacing(real.getRaftLog(), "getFlushIndex", () -> 1L, RaftLog.class);
            AppendEntriesGuard guard = new AppendEntriesGuard(
                    replacing(
                            real,
                            "getRaftLog",
                            () -> lagging,
                            RaftServer.Division.class,
                            RaftServerAsynchronousProtocol.class),
                    (RatisStateMachine) real.getStateMachine(),
                    host::failed);

            assertThat(guard.pass(firstEntries(1, 2).build())).succeedsWithin(PATIENCE);
            assertThat(guard.pass(firstEntries(1, 3).build()))
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("not fsynced yet");
            assertThat(acknowledged().position()).isEqualTo(2);
        } finally {
            real.getRaftServer().close();
        }
    }

    /** No entry follows the restart, so no segment is closed after it. */
    @Test
    void aRestartedFollowerLetsGoOfTheEntriesThatItHasDelivered() throws IOException {
        send(firstEntries(1, 2000));
        stop();
        RaftServer.Division restarted = launch();
        channel = dial();
        try {
            WeakReference<LogEntryProto> first =
                    new WeakReference<>(restarted.getRaftLog().get(0));
            assertThat(first.get()).isNotNull();

            send(heartbeat(1)
                    .setPreviousLog(TermIndex.valueOf(1, 1999).toProto())
                    .setLeaderCommit(1999));

            group.await("its whole log", () -> host.position() == 2000);
            group.await("its first entry to be collected", () -> {
                System.gc();
                return first.refersTo(null);
            });
        } finally {
            restarted.getRaftServer().close();
        }
    }

    /** The log's lock is fair, so holding it lines up the close first and the eviction second. */
    @Test
    void itClosesThoughAnEvictionIsDue() throws IOException {
        send(firstEntries(1, 2000));
        stop();
        Set<Thread> earlier = Thread.getAllStackTraces().keySet();
        RaftServer.Division restarted = launch();
        Thread evictor = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !earlier.contains(thread) && thread.getName().contains("cacheEviction"))
                .findAny()
                .orElseThrow();
        RaftLogBase log = (RaftLogBase) restarted.getRaftLog();
        // As Ratis does by itself to a member that was removed.
        Thread closer = new Thread(restarted::close);

        try (var held = log.writeLock()) {
            closer.start();
            group.await("the close to wait", () -> waitsForTheLog(closer));
            for (int index = 0; index < 2000; index++) {
                assertThat(log.get(index)).isNotNull();
            }
            group.await("the evictor to wait or end", () -> waitsForTheLog(evictor) || !evictor.isAlive());
        }

        group.await("the close", () -> !closer.isAlive());
        restarted.getRaftServer().close();
    }

    private static boolean waitsForTheLog(Thread thread) {
        return Stream.of(thread.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("writeLock"))
                && thread.getState() == Thread.State.WAITING;
    }

    @Test
    void anInterruptedStartLeavesTheThreadInterrupted(@TempDir Path directory) {
        stop();
        EngineSettings fresh = settings(directory);
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> new RaftProvider().start(fresh, host)).isInstanceOf(IOException.class);
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
        } finally {
            Thread.interrupted();
        }
    }

    private RaftServer.Division launch() throws IOException {
        return RatisServerFactory.start(
                        settings,
                        host,
                        new RatisStateMachine("test", settings, host, new Unobserved()),
                        new ReadIndex(PATIENCE),
                        host::failed)
                .division();
    }

    private void restartWithPeersSnapshot(LogPosition snapshot) throws IOException {
        stop();
        CompletableFuture<LogPosition> restored = CompletableFuture.completedFuture(snapshot);
        follower = new RaftProvider().start(settings, replacing(host, "restore", () -> restored, EngineListener.class));
        channel = dial();
    }

    /** The target, with another answer to one method. */
    private static <T> T replacing(T target, String name, Supplier<?> answer, Class<T> type, Class<?>... moreTypes) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                Stream.concat(Stream.of(type), Stream.of(moreTypes)).toArray(Class<?>[]::new),
                (proxy, method, arguments) ->
                        method.getName().equals(name) ? answer.get() : method.invoke(target, arguments)));
    }

    private AcknowledgedState acknowledged() throws IOException {
        return AcknowledgedState.read(LogFiles.of(settings).acknowledgedState());
    }

    private InstallSnapshotResult notifyOfSnapshot(long term, TermIndex named) {
        InstallSnapshotRequestProto notice = InstallSnapshotRequestProto.newBuilder()
                .setServerRequest(heartbeat(term).getServerRequest())
                .setLeaderTerm(term)
                .setNotification(InstallSnapshotRequestProto.NotificationProto.newBuilder()
                        .setFirstAvailableTermIndex(named.toProto()))
                .build();
        return assertThat(channel.call(RpcFrame.Kind.INSTALL_SNAPSHOT, notice, InstallSnapshotReplyProto.parser()))
                .succeedsWithin(PATIENCE)
                .actual()
                .getResult();
    }

    private AppendEntriesRequestProto.Builder entryAfter(long term, TermIndex previous) {
        AppendEntriesRequestProto.Builder request = firstEntries(term, 1).setPreviousLog(previous.toProto());
        request.getEntriesBuilder(0).setIndex(previous.getIndex() + 1);
        return request;
    }

    private EngineSettings settings(Path directory) {
        return settings(directory, PATIENCE);
    }

    private EngineSettings settings(Path directory, Duration leaderTimeout) {
        return new EngineSettings(
                "test",
                self,
                List.of(),
                1 << 20,
                leaderTimeout,
                directory.resolve("log"),
                LogPosition.START,
                64 << 10,
                null);
    }

    private final class Unobserved implements RatisStateMachine.Observer {
        @Override
        public void roleChanged() {}

        @Override
        public void failed(Throwable cause) {
            host.failed(cause);
        }

        @Override
        public boolean isFitToLead() {
            return true;
        }

        @Override
        public List<Integer> snapshotSources() {
            return List.of();
        }
    }

    private ScriptedPeer dial() {
        return new ScriptedPeer(group.settings(1), self);
    }

    private AppendEntriesRequestProto.Builder heartbeat(long term) {
        RaftGroupId id = RaftGroupId.valueOf(UUID.nameUUIDFromBytes("test".getBytes(UTF_8)));
        return AppendEntriesRequestProto.newBuilder()
                .setServerRequest(RaftRpcRequestProto.newBuilder()
                        .setRequestorId(RatisPeers.peer(leader).getId().toByteString())
                        .setReplyId(RatisPeers.peer(self).getId().toByteString())
                        .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(id)))
                .setLeaderTerm(term)
                .setLeaderCommit(-1);
    }

    private AppendEntriesRequestProto.Builder firstEntries(long term, int count) {
        AppendEntriesRequestProto.Builder request = heartbeat(term);
        for (int index = 0; index < count; index++) {
            request.addEntries(LogEntryProto.newBuilder()
                    .setTerm(term)
                    .setIndex(index)
                    .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder()
                            .setClientId(ClientId.randomId().toByteString())
                            .setLogData(ByteString.copyFrom(AppliedEntries.entry(index + 1, 100)))));
        }
        return request;
    }

    /** On one connection, with no wait between them. */
    private List<AppendEntriesReplyProto> send(AppendEntriesRequestProto.Builder... requests) {
        List<CompletableFuture<AppendEntriesReplyProto>> replies =
                Stream.of(requests).map(request -> call(channel, request)).toList();
        return replies.stream()
                .map(reply -> assertThat(reply).succeedsWithin(PATIENCE).actual())
                .toList();
    }

    private static CompletableFuture<AppendEntriesReplyProto> call(
            ScriptedPeer peer, AppendEntriesRequestProto.Builder request) {
        return peer.call(RpcFrame.Kind.APPEND_ENTRIES, request.build(), AppendEntriesReplyProto.parser());
    }
}
