package dev.rookery.internal.admin;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Picks the replica that should lead in place of a node: among the other replicas that are ready, the one that leads
 * already, or else the one that has read the most of the log. It never picks a standby, which could not serve: the
 * engine hands over to one of those when that is ready to activate its build.
 */
public final class SuccessorSelector {
    private static final long TIMEOUT_MILLIS = 30_000;
    private static final Comparator<ReplicaStatus> PREFERENCE =
            Comparator.comparing(ReplicaStatus::leader).thenComparingLong(ReplicaStatus::position);

    private SuccessorSelector() {}

    /** Asks the nodes of the settings on a loop of its own, and waits for all of them. */
    public static Optional<Node> select(ClusterConfig config, Node leaving) {
        CompletableFuture<Optional<Node>> result = new CompletableFuture<>();
        try (NettyLoop loop = new NettyLoop("rookery-status", true, Tls.of(config), result::completeExceptionally)) {
            loop.execute(
                    () -> select(loop, config, config.nodes(leaving.partition()), leaving, TIMEOUT_MILLIS, result));
            return result.join();
        }
    }

    /**
     * For the loop's thread.
     *
     * @param graceMillis how long to wait for the remaining members once one has answered that it is ready
     */
    public static void select(
            EventLoop loop,
            ClusterConfig config,
            List<Node> members,
            Node leaving,
            long graceMillis,
            CompletableFuture<Optional<Node>> result) {
        List<Node> others = members.stream()
                .filter(node -> node.replica() != leaving.replica())
                .toList();
        Set<Node> pending = new HashSet<>(others);
        Map<Node, ReplicaStatus> ready = new TreeMap<>(Comparator.comparingInt(Node::replica));
        Runnable decide = () -> result.complete(ready.entrySet().stream()
                .max(Map.Entry.comparingByValue(PREFERENCE))
                .map(Map.Entry::getKey));
        loop.schedule(others.isEmpty() ? 0 : TIMEOUT_MILLIS, decide);
        for (Node node : others) {
            OneShotRpc.ask(loop, config, node, new AdminFrame.AskStatus(false), answer -> {
                if (answer instanceof ReplicaStatus status
                        && status.ready()
                        && !status.builds().isStandby()) {
                    ready.put(node, status);
                    loop.schedule(graceMillis, decide);
                }
                if (pending.remove(node) && pending.isEmpty()) {
                    decide.run();
                }
            });
        }
    }
}
