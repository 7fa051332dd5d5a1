package dev.rookery.internal.watchdog;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds out why a replica cannot join its partition, or why a running peer cannot, and reports that in the log and the
 * status. While the replica knows no leader, or its engine lacks a link, the monitor asks the peers for their status
 * once a second. It runs on the replica's loop; any thread may report to it.
 */
public final class JoinMonitor {
    private static final long ROUND_MILLIS = 1000;
    private static final long MIN_GRACE_MILLIS = 2000;
    private static final long MAX_GRACE_MILLIS = 30_000;

    private final ClusterConfig config;
    private final Node self;
    private final EventLoop loop;
    private final Problems problems;
    private final @Nullable Tls tls;
    private final LastingProblem joining;
    private final LastingProblem peer;
    private final Map<Integer, String> linkFailures = new ConcurrentHashMap<>();
    private final Map<Node, Frame> answers = new HashMap<>();
    private final Set<Node> unanswered = new HashSet<>();
    private volatile String obstacle = "";
    private long lastPosition;

    public JoinMonitor(ClusterConfig config, Node self, EventLoop loop, Problems problems, @Nullable Tls tls) {
        this.config = config;
        this.self = self;
        this.loop = loop;
        this.problems = problems;
        this.tls = tls;
        // An election takes up to about two leader timeouts.
        long graceMillis = Math.max(
                MIN_GRACE_MILLIS,
                Math.min(MAX_GRACE_MILLIS, 2 * config.leaderTimeout().toMillis()));
        int graceRounds = (int) (graceMillis / ROUND_MILLIS);
        this.joining = new LastingProblem(graceRounds);
        this.peer = new LastingProblem(graceRounds);
    }

    public void start(Replica replica) {
        loop.execute(() -> round(replica));
    }

    /** See {@link dev.rookery.internal.consensus.EngineListener#joinBlockerChanged}. */
    public void obstacleChanged(String sentence) {
        obstacle = sentence;
    }

    /** See {@link dev.rookery.internal.consensus.EngineListener#linkChanged}. */
    public void linkChanged(int replica, String failure) {
        if (failure.isEmpty()) {
            linkFailures.remove(replica);
        } else {
            linkFailures.put(replica, failure);
        }
    }

    private void round(Replica replica) {
        loop.schedule(ROUND_MILLIS, () -> round(replica));
        if (tls != null) {
            problems.set(Problems.Kind.CERTIFICATE, tls.validityProblem().orElse(""));
        }
        boolean joined = replica.knowsLeader();
        boolean catchesUp = replica.position() > lastPosition;
        lastPosition = replica.position();
        Map<Integer, String> failures = Map.copyOf(linkFailures);
        List<Node> peers = replica.context().book().members(self.partition()).stream()
                .filter(node -> node.replica() != self.replica())
                .filter(node -> !joined || failures.containsKey(node.replica()))
                .toList();
        answers.keySet().retainAll(peers);
        JoinDiagnosis diagnosis =
                new JoinDiagnosis(config, self, replica.status().member(), peers, answers, failures);
        String own = joined || catchesUp ? "" : diagnosis.ofThisReplica(obstacle, replica.isRestoring());
        problems.set(Problems.Kind.JOINING, joining.next(own));
        problems.set(Problems.Kind.PEER, peer.next(joined ? diagnosis.ofPeersThatAreUp() : ""));
        peers.stream().filter(unanswered::add).forEach(this::ask);
    }

    private void ask(Node node) {
        OneShotRpc.ask(loop, config, node, new AdminFrame.AskStatus(false), answer -> {
            unanswered.remove(node);
            answers.put(node, answer);
        });
    }
}
