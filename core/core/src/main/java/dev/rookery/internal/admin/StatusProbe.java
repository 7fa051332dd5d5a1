package dev.rookery.internal.admin;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks one node for its status. The node answers at once, and again when it has its digest. */
public final class StatusProbe implements Link.Listener {
    private static final long DIGEST_TIMEOUT_MILLIS = 30_000;

    private final Node node;
    private final boolean withDigest;
    private final CompletableFuture<NodeStatus> answer;
    private @Nullable ReplicaStatus latest;

    private StatusProbe(Node node, boolean withDigest, CompletableFuture<NodeStatus> answer) {
        this.node = node;
        this.withDigest = withDigest;
        this.answer = answer;
    }

    /** Asks all nodes at once. */
    public static List<NodeStatus> ask(ClusterConfig config, boolean withDigest) {
        List<StatusProbe> probes = config.nodes().stream()
                .map(node -> new StatusProbe(node, withDigest, new CompletableFuture<>()))
                .toList();
        try (NettyLoop loop = new NettyLoop(
                "rookery-status",
                true,
                Tls.of(config),
                cause -> probes.forEach(probe -> probe.answer.completeExceptionally(cause)))) {
            loop.execute(() -> probes.forEach(probe -> {
                Connection.call(loop, config, probe.node, new AdminFrame.AskStatus(withDigest), probe);
                loop.schedule(DIGEST_TIMEOUT_MILLIS, () -> probe.broken("it did not answer in time"));
            }));
            return probes.stream().map(probe -> probe.answer.join()).toList();
        }
    }

    @Override
    public void received(Frame frame) {
        if (frame instanceof ReplicaStatus status) {
            latest = status;
            if (!withDigest || !status.digest().isEmpty()) {
                answer.complete(ProbedStatus.of(node, status));
            }
        } else if (frame instanceof Frame.Refused refused) {
            broken(MessageText.line(refused.reason()));
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    @Override
    public void broken(String cause) {
        answer.complete(latest == null ? ProbedStatus.down(node, cause) : ProbedStatus.of(node, latest));
    }
}
