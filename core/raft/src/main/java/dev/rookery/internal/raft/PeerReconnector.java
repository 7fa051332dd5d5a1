package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.LinkFailures;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.util.JavaUtils;
import org.jspecify.annotations.Nullable;

/**
 * Closes a channel that does not reach its peer, so that the next call resolves the name and connects again. Ratis does
 * so only when a stream of entries breaks. Otherwise a candidate would keep an old address and wait up to two minutes
 * between attempts, and any replica would keep a connection to a machine that has vanished. This class also tells the
 * host why a peer is unreachable, which Ratis only logs.
 */
final class PeerReconnector {
    /** The minimum timeout for a peer that is silent, and so may only be slow to finish a handshake. */
    private static final Duration MIN_SILENCE_TIMEOUT = Duration.ofSeconds(10);

    private final RaftServer.Division division;
    private final long timeoutNanos;
    private final long silenceTimeoutNanos;
    private final Map<RaftPeerId, Long> silentSince = new ConcurrentHashMap<>();
    private final Set<RaftPeerId> failing = ConcurrentHashMap.newKeySet();
    private final EngineListener host;
    private long calledNanos = System.nanoTime();

    PeerReconnector(RaftServer.Division division, Duration leaderTimeout, EngineListener host) {
        this.host = host;
        this.division = division;
        this.timeoutNanos = leaderTimeout.toNanos();
        this.silenceTimeoutNanos = Math.max(MIN_SILENCE_TIMEOUT.toNanos(), 4 * timeoutNanos);
    }

    /**
     * Once in each leader timeout, calls each peer that this replica is not hearing from. Only one thread may call
     * this.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles the failure.
    void tick(Function<RaftPeerId, CompletableFuture<?>> call) {
        if (System.nanoTime() - calledNanos >= timeoutNanos) {
            calledNanos = System.nanoTime();
            List<RaftPeerId> missed = unresponsivePeers();
            silentSince.keySet().retainAll(missed);
            failing.stream().filter(peer -> !missed.contains(peer)).forEach(peer -> report(peer, ""));
            missed.forEach(peer -> call.apply(peer).whenComplete((answer, failure) -> ended(peer, failure)));
        }
    }

    private void ended(RaftPeerId peer, @Nullable Throwable failure) {
        Status status = failure == null ? Status.OK : Status.fromThrowable(failure);
        if (!wasCancelledLocally(status)) {
            report(peer, describe(failure));
        }
        // A status without a cause comes from a channel that was already being closed.
        boolean lost = status.getCode() == Status.Code.UNAVAILABLE && status.getCause() != null;
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            long now = System.nanoTime();
            if (now - silentSince.computeIfAbsent(peer, unused -> now) < silenceTimeoutNanos) {
                return;
            }
            lost = true;
        }
        silentSince.remove(peer);
        if (lost) {
            division.getRaftServer().getServerRpc().handleException(peer, new IOException(failure), true);
        }
    }

    /** Whether this replica closed the channel during the call, which says nothing about the peer. */
    private static boolean wasCancelledLocally(Status status) {
        return status.getCode() == Status.Code.CANCELLED
                || String.valueOf(status.getDescription()).startsWith("Channel shutdown");
    }

    private synchronized void report(RaftPeerId peer, String failure) {
        if (failure.isEmpty()) {
            failing.remove(peer);
        } else {
            failing.add(peer);
        }
        host.linkChanged(RatisPeers.replica(peer), failure);
    }

    /** Describes the failure. Empty if the peer has answered, even if only that it is not the leader. */
    private static String describe(@Nullable Throwable failure) {
        if (failure == null || !(JavaUtils.unwrapCompletionException(failure) instanceof StatusRuntimeException call)) {
            return "";
        }
        Status status = call.getStatus();
        Throwable cause = status.getCause();
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return LinkFailures.SILENT;
        }
        if (status.getCode() == Status.Code.UNAVAILABLE) {
            return cause == null ? LinkFailures.CLOSED : LinkFailures.describe(cause);
        }
        return "what answers there is not that replica's engine";
    }

    private List<RaftPeerId> unresponsivePeers() {
        if (division.getInfo().getLeaderId() == null) {
            return division.getRaftConf().getCurrentPeers().stream()
                    .map(RaftPeer::getId)
                    .filter(peer -> !peer.equals(division.getId()))
                    .toList();
        }
        return division.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
                .filter(follower ->
                        Duration.ofMillis(follower.getLastRpcElapsedTimeMs()).toNanos() > timeoutNanos)
                .map(follower -> RaftPeerId.valueOf(follower.getId().getId()))
                .toList();
    }
}
