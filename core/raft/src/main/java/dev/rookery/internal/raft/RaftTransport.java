package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LinkFailures;
import dev.rookery.internal.raft.RpcFrame.Kind;
import dev.rookery.internal.socket.SocketLoop;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;

/**
 * Ratis's calls to its peers, over Rookery's sockets. Each peer gets two connections, so that heartbeats and votes do
 * not wait behind large entries. This class also tells the host why a peer is unreachable.
 *
 * <p>It owns two threads. The loop has the sockets, and makes those calls into Ratis that start no fsync. The blocking
 * thread makes the rest. The loop can still hang with the disk, since it takes locks that Ratis holds over an fsync.
 */
final class RaftTransport implements RaftServerRpc {
    private static final int TICKS_PER_TIMEOUT = 10;
    private static final String CLOSED = "The Raft engine has stopped.";

    /** The two connections to a peer. */
    private record Link(RpcClient control, RpcClient entries) {}

    private final EngineSettings settings;
    private final EngineListener host;
    private final RaftHello hello;
    private final SocketLoop loop;
    private final ExecutorService blocking;

    /** One for each member that the settings or the log name. The first address wins, and the settings come first. */
    private final Map<RaftPeerId, RaftPeer> peers = new ConcurrentHashMap<>();

    /** This field and the next are for the loop's thread. */
    private final Map<RaftPeerId, Link> links = new HashMap<>();

    private Map<Integer, String> reported = Map.of();

    RaftTransport(EngineSettings settings, EngineListener host, Consumer<Throwable> onFailure) {
        int replica = settings.self().replica();
        this.settings = settings;
        this.host = host;
        this.hello = new RaftHello(settings);
        this.loop = new SocketLoop("rookery-raft-io-" + replica, false, RaftHello.BYTES, onFailure);
        this.blocking = Executors.newSingleThreadExecutor(task -> new Thread(task, "rookery-raft-blocking-" + replica));
    }

    SocketLoop loop() {
        return loop;
    }

    /** The {@link AppendSerializer} and each appender give it one task at a time. A stopped engine drops the task. */
    void runBlocking(Runnable task) {
        try {
            blocking.execute(task);
        } catch (RejectedExecutionException afterClose) {
            // The loop, which waits for the result, has stopped too.
        }
    }

    /** Opens the engine's port. Until then, no peer can change the log. */
    void listen(RaftServer.Division division, RaftRequestHandler handler) throws IOException {
        RpcServer.listen(loop, settings, handler);
        loop.execute(() -> tick(division));
    }

    /** Sends a request behind those sent before, and waits as long as the connection lasts. For the loop's thread. */
    CompletableFuture<AppendEntriesReplyProto> sendEntries(RaftPeerId peer, AppendEntriesRequestProto request) {
        return link(peer).entries().call(Kind.APPEND_ENTRIES, request, AppendEntriesReplyProto.parser(), false);
    }

    /** Any thread may call this. The future fails after the leader timeout, unless the loop hangs. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes the failure on.
    <T> CompletableFuture<T> call(RaftPeerId peer, Kind kind, MessageLite request, Parser<T> parser) {
        if (loop.isStopped() || !peers.containsKey(peer)) {
            return CompletableFuture.failedFuture(new IOException(loop.isStopped() ? CLOSED : "No such member."));
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        loop.executeNowOrLater(() -> link(peer)
                .control()
                .call(kind, request, parser, true)
                .whenComplete((reply, failure) -> {
                    if (failure == null) {
                        result.complete(reply);
                    } else {
                        result.completeExceptionally(failure);
                    }
                }));
        return result;
    }

    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        return await(request.getServerRequest(), Kind.REQUEST_VOTE, request, RequestVoteReplyProto.parser());
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) throws IOException {
        return await(request.getServerRequest(), Kind.APPEND_ENTRIES, request, AppendEntriesReplyProto.parser());
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) throws IOException {
        return await(request.getServerRequest(), Kind.INSTALL_SNAPSHOT, request, InstallSnapshotReplyProto.parser());
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        return await(request.getServerRequest(), Kind.START_ELECTION, request, StartLeaderElectionReplyProto.parser());
    }

    @Override
    public void addRaftPeers(Collection<RaftPeer> added) {
        added.forEach(peer -> peers.putIfAbsent(peer.getId(), peer));
    }

    /** A connection that fails is dropped already, and the next call dials again. */
    @Override
    public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

    /** Ratis calls this before the engine is ready for requests; see {@link #listen}. */
    @Override
    public void start() {}

    @Override
    public InetSocketAddress getInetSocketAddress() {
        return new InetSocketAddress(settings.self().host(), settings.self().enginePort());
    }

    @Override
    public RpcType getRpcType() {
        return new RaftRpcType();
    }

    /** Does not interrupt the blocking thread, since that would close the files that it uses. */
    @Override
    public void close() {
        loop.close();
        links.values().forEach(link -> link.control().failCalls(CLOSED));
        blocking.shutdown();
        try {
            blocking.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Has a timeout of its own, since the loop can hang with the disk. */
    private <T> T await(RaftRpcRequestProto header, Kind kind, MessageLite request, Parser<T> parser)
            throws IOException {
        try {
            return call(RaftPeerId.valueOf(header.getReplyId()), kind, request, parser)
                    .get(settings.leaderTimeout().toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("The peer gave no answer.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private Link link(RaftPeerId id) {
        return links.computeIfAbsent(id, unused -> {
            RaftPeer peer = Objects.requireNonNull(peers.get(id));
            return new Link(new RpcClient(loop, hello, peer, settings), new RpcClient(loop, hello, peer, settings));
        });
    }

    private void tick(RaftServer.Division division) {
        loop.schedule(Math.max(1, settings.leaderTimeout().toMillis() / TICKS_PER_TIMEOUT), () -> tick(division));
        RaftConfiguration members = division.getRaftConf();
        // A replica that may not stand for election makes no calls, but should still say whom it cannot reach.
        if (division.getInfo().getLeaderId() == null) {
            members.getCurrentPeers().stream()
                    .map(RaftPeer::getId)
                    .filter(id -> !id.equals(division.getId()) && peers.containsKey(id))
                    .forEach(id -> link(id).control().connect());
        }
        Map<Integer, String> failures = new HashMap<>();
        Map.copyOf(links).forEach((id, link) -> {
            link.control().tick(System.nanoTime());
            link.entries().tick(System.nanoTime());
            if (!link.control().isIdleFor(settings.leaderTimeout().toNanos())) {
                failures.merge(RatisPeers.replica(id), link.control().failure(), (a, b) -> a.isEmpty() ? a : b);
            } else if (members.getPeer(id) == null
                    && link.entries().isIdleFor(settings.leaderTimeout().toNanos())) {
                links.remove(id);
                link.control().disconnect(LinkFailures.CLOSED);
                link.entries().disconnect(LinkFailures.CLOSED);
            }
        });
        report(failures);
    }

    private void report(Map<Integer, String> failures) {
        reported.keySet().stream()
                .filter(replica -> !failures.containsKey(replica))
                .forEach(replica -> host.linkChanged(replica, ""));
        failures.forEach((replica, failure) -> {
            if (!failure.equals(reported.get(replica))) {
                host.linkChanged(replica, failure);
            }
        });
        reported = failures;
    }
}
