package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.LogRetention;
import dev.rookery.internal.consensus.Member;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.ReadIndexReplyProto;
import org.apache.ratis.proto.RaftProtos.ReadIndexRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.JavaUtils;
import org.jspecify.annotations.Nullable;

/**
 * One Ratis server with one group. The {@link RaftTransport}'s loop handles entries; the engine has three more threads.
 * The caller thread changes the members and the leader, and the prober thread probes Ratis's locks; both can hang with
 * the disk. The watcher thread cannot, and tells the host the leader, the members, and whether the disk responds.
 */
final class RaftEngine implements DurableEngine, RatisStateMachine.Observer {
    /** Ratis reports few of its state changes, so the engine polls for the rest. */
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    private static final int MAX_WAITING_CALLS = 64;

    private final EngineSettings settings;
    private final EngineListener host;
    private final ReadIndex readIndex;
    private final RatisStateMachine stateMachine;
    private final Thread watcher;
    private final Thread caller;
    private final Thread prober;
    private final BlockingQueue<Runnable> calls = new ArrayBlockingQueue<>(MAX_WAITING_CALLS);
    private final RaftServer server;
    private final RaftGroupId group;
    private final RaftServer.Division division;
    private final RaftTransport transport;
    private final CommitFastPath commits;
    private final Proposer proposer;
    private final DiskMonitor disk;
    private final ClientId clientId = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final CountDownLatch constructed = new CountDownLatch(1);
    private volatile boolean hostIsFit = true;
    private @Nullable GroupConfiguration configuration;

    static DurableEngine start(EngineSettings settings, EngineListener host) throws IOException {
        RaftEngine engine = new RaftEngine(settings, host);
        engine.constructed.countDown();
        engine.reportMembers();
        engine.watcher.start();
        engine.caller.start();
        engine.prober.start();
        return engine;
    }

    private RaftEngine(EngineSettings settings, EngineListener host) throws IOException {
        this.settings = settings;
        this.host = host;
        this.readIndex = new ReadIndex(settings.leaderTimeout().dividedBy(2));
        this.watcher = new Thread(this::watch, "rookery-raft-" + settings.self().replica());
        this.caller = new Thread(
                this::makeCalls, "rookery-raft-calls-" + settings.self().replica());
        this.prober =
                new Thread(this::probe, "rookery-raft-probe-" + settings.self().replica());

        this.stateMachine = new RatisStateMachine(
                "Replica " + settings.self().replica() + " of " + settings.group(), settings, host, this);
        RatisServerFactory.Started started =
                RatisServerFactory.start(settings, host, stateMachine, readIndex, this::failed);
        this.division = started.division();
        this.transport = started.transport();
        this.commits = started.commits();
        this.server = division.getRaftServer();
        this.proposer = new Proposer(
                started,
                stateMachine,
                () -> readIndex.appenders().forEach(PipelinedAppender::send),
                RatisProperties.maxProposedBytes(settings));
        this.disk = new DiskMonitor(division, stateMachine::waitsForHost, settings.leaderTimeout());
        this.group = division.getMemberId().getGroupId();
    }

    @Override
    public void propose(byte[] entry) {
        if (entry.length == 0 || entry.length > settings.maxEntryBytes()) {
            throw new IllegalArgumentException(
                    "An entry must have 1 to " + settings.maxEntryBytes() + " bytes, but this one has " + entry.length);
        }
        proposer.propose(entry);
    }

    @Override
    public boolean isPipelined() {
        return true;
    }

    @Override
    public void setFitToLead(boolean fit) {
        hostIsFit = fit;
        if (!fit) {
            // An empty call wakes the caller thread, which begins the transfer of the leadership.
            calls.offer(() -> {});
        }
    }

    @Override
    public boolean isFitToLead() {
        return constructed.getCount() == 0 && hostIsFit && !disk.isSlow();
    }

    @Override
    public void compact(LogPosition snapshot, LogRetention retention) {
        stateMachine.compact(snapshot, RetainedLog.firstIndex(settings, division.getInfo(), retention));
    }

    @Override
    public Optional<String> findMissingFile() throws IOException {
        return stateMachine.integrityMonitor().findMissingFile();
    }

    @Override
    public CompletableFuture<Long> readIndex() {
        RaftPeerId leader = division.getInfo().getLeaderId();
        if (leader == null) {
            return CompletableFuture.failedFuture(new IOException("There is no leader."));
        }
        return (leader.equals(server.getId()) ? readIndex.confirm(division) : askForReadIndex(leader))
                .thenApply(index -> index + 1);
    }

    @Override
    public CompletableFuture<Void> changeMembers(int leaving, @Nullable Member joining) {
        List<RaftPeer> current = List.copyOf(division.getRaftConf().getCurrentPeers());
        List<RaftPeer> next = new ArrayList<>();
        current.stream()
                .map(this::locate)
                .filter(member -> member.replica() != leaving)
                .filter(member -> joining == null || member.incarnation() != joining.incarnation())
                .forEach(member -> next.add(RatisPeers.peer(member)));
        if (joining != null) {
            if (next.stream().anyMatch(peer -> RatisPeers.replica(peer.getId()) == joining.replica())) {
                return CompletableFuture.failedFuture(new IOException("A member has that name."));
            }
            next.add(RatisPeers.peer(joining));
        }
        if (next.isEmpty()) {
            return CompletableFuture.failedFuture(new IOException("The last member cannot leave."));
        }
        return administer(() -> server.setConfigurationAsync(new SetConfigurationRequest(
                        clientId,
                        server.getId(),
                        group,
                        callIds.incrementAndGet(),
                        SetConfigurationRequest.Arguments.newBuilder()
                                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                                .setServersInCurrentConf(current)
                                .setListenersInCurrentConf(List.of())
                                .setServersInNewConf(next)
                                .build())))
                .thenRun(this::reportMembers);
    }

    @Override
    public CompletableFuture<Void> transferLeadership(int replica) {
        return division.getRaftConf().getCurrentPeers().stream()
                .map(RaftPeer::getId)
                .filter(id -> RatisPeers.replica(id) == replica)
                .findFirst()
                .map(successor -> administer(() -> transferTo(successor)))
                .orElseGet(() -> CompletableFuture.failedFuture(new IOException("No member has that name.")));
    }

    private CompletableFuture<RaftClientReply> transferTo(RaftPeerId successor) {
        CompletableFuture<RaftClientReply> transfer;
        proposer.pause();
        try {
            transfer = server.transferLeadershipAsync(new TransferLeadershipRequest(
                    clientId,
                    server.getId(),
                    group,
                    callIds.incrementAndGet(),
                    successor,
                    2 * settings.leaderTimeout().toMillis()));
        } catch (IOException | RuntimeException e) {
            transfer = CompletableFuture.failedFuture(e);
        }
        return transfer.whenComplete((reply, failure) -> proposer.resume());
    }

    @Override
    public void close() {
        stopped.set(true);
        stateMachine.stop();
        LockSupport.unpark(watcher);
        boolean interrupted = Thread.interrupted();
        try {
            watcher.join();
            caller.join();
            prober.join();
            server.close();
            stateMachine.awaitStop();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void roleChanged() {
        LockSupport.unpark(watcher);
    }

    @Override
    public void failed(Throwable cause) {
        if (!stopped.getAndSet(true)) {
            stateMachine.stop();
            host.failed(cause);
        }
    }

    @Override
    public List<Integer> snapshotSources() throws InterruptedException {
        constructed.await();
        RaftPeerId leader = division.getInfo().getLeaderId();
        return Stream.concat(
                        Stream.ofNullable(leader).map(RatisPeers::replica),
                        reportMembers().members().stream().map(Member::replica))
                .filter(replica -> replica != settings.self().replica())
                .distinct()
                .toList();
    }

    private void makeCalls() {
        LeadershipTransfer transfer = new LeadershipTransfer(
                division,
                readIndex::followers,
                () -> stopped.get() || (hostIsFit && !disk.isStalled()),
                proposer,
                settings.leaderTimeout());
        try {
            while (!stopped.get()) {
                transfer.tick();
                Runnable call = calls.poll(POLL_INTERVAL.toNanos(), TimeUnit.NANOSECONDS);
                if (call != null) {
                    call.run();
                }
            }
        } catch (Throwable e) {
            failed(e);
        }
    }

    private void probe() {
        try {
            while (!stopped.get()) {
                disk.probe();
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            }
        } catch (Throwable e) {
            failed(e);
        }
    }

    private void watch() {
        try {
            int told = EngineListener.NO_LEADER;
            boolean stalled = false;
            while (!stopped.get()) {
                if (!division.getInfo().isAlive()) {
                    throw new IOException(whyClosed());
                }
                disk.tick();
                if (stalled != disk.isStalled()) {
                    stalled = !stalled;
                    host.diskStallChanged(stalled);
                }
                int leader = leader(reportMembers());
                if (leader != told) {
                    told = leader;
                    host.leaderChanged(leader);
                }
                readIndex.tick();
                commits.tick();
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            }
        } catch (Throwable e) {
            failed(e);
        }
    }

    private int leader(GroupConfiguration members) {
        DivisionInfo info = division.getInfo();
        RaftPeerId leader = info.getLeaderId();
        boolean serves = leader != null
                && members.has(settings.self().incarnation())
                && !isJoining()
                && !stateMachine.isRestoring()
                && (leader.equals(server.getId()) ? leads() : stateMachine.hasCaughtUp() && !disk.isStalled());
        return serves ? RatisPeers.replica(requireNonNull(leader)) : EngineListener.NO_LEADER;
    }

    /**
     * Whether this replica is a new member during joint consensus. A majority of the old members is still needed then,
     * so this replica must not yet be counted on to replace one of them.
     */
    private boolean isJoining() {
        Collection<RaftPeer> before = division.getRaftConf().getPreviousPeers();
        return !before.isEmpty()
                && before.stream().noneMatch(peer -> peer.getId().equals(server.getId()));
    }

    /** Ratis checks that a leader still has a majority only after an idle period, which proposals prevent. */
    private boolean leads() {
        return division.getInfo().isLeaderReady() && readIndex.hearsAMajority(division, settings.leaderTimeout());
    }

    private String whyClosed() {
        return reportMembers().has(settings.self().incarnation())
                ? "It has been removed from its partition while it was away, or Ratis has met a fault that its log lines name."
                : "It has been removed from its partition.";
    }

    private synchronized GroupConfiguration reportMembers() {
        RaftConfiguration members = division.getRaftConf();
        long version = members.getLogEntryIndex() + 1;
        GroupConfiguration next = new GroupConfiguration(
                version,
                members.getCurrentPeers().stream()
                        .map(this::locate)
                        .sorted(Comparator.comparingInt(Member::replica))
                        .toList());
        if (!next.equals(configuration)) {
            configuration = next;
            host.membersChanged(next);
        }
        return next;
    }

    /**
     * Prefers the configured address to the logged address, as Ratis does: it keeps the first address that it gets for
     * a peer, and gets the initial members' addresses first.
     */
    private Member locate(RaftPeer peer) {
        Member logged = RatisPeers.member(peer);
        return Stream.concat(Stream.of(settings.self()), settings.initialMembers().stream())
                .filter(known -> known.incarnation() == logged.incarnation())
                .findFirst()
                .orElse(logged);
    }

    /** Has a timeout of its own, since the loop can hang with the disk. */
    private CompletableFuture<Long> askForReadIndex(RaftPeerId leader) {
        return transport
                .call(
                        leader,
                        RpcFrame.Kind.READ_INDEX,
                        ReadIndexRequestProto.getDefaultInstance(),
                        ReadIndexReplyProto.parser())
                .thenApply(ReadIndexReplyProto::getReadIndex)
                .orTimeout(settings.leaderTimeout().toNanos(), TimeUnit.NANOSECONDS);
    }

    private CompletableFuture<Void> administer(Callable<CompletableFuture<RaftClientReply>> request) {
        CompletableFuture<CompletableFuture<RaftClientReply>> made = new CompletableFuture<>();
        boolean queued = calls.offer(() -> {
            try {
                made.complete(request.call());
            } catch (Exception e) {
                made.completeExceptionally(JavaUtils.unwrapCompletionException(e));
            }
        });
        if (!queued || stopped.get()) {
            made.completeExceptionally(
                    new IOException("The Raft engine has stopped, or its queue of requests is full."));
        }
        return made.thenCompose(reply -> reply).thenAccept(reply -> {
            if (!reply.isSuccess()) {
                throw new CompletionException(reply.getException());
            }
        });
    }
}
