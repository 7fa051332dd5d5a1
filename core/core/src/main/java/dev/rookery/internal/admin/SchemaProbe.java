package dev.rookery.internal.admin;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.util.MessageText;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/** Asks a running cluster for its service's schema. */
public final class SchemaProbe {
    private SchemaProbe() {}

    /**
     * Asks the first nodes at once, and takes the first schema that comes. If none does, it asks again until the timeout has
     * passed, and then throws an {@link IllegalStateException}.
     */
    public static ServiceSchema ask(ClusterConfig config, Duration timeout) {
        try (NettyLoop loop = new NettyLoop(
                "rookery-admin",
                true,
                Tls.of(config),
                cause -> LoggerFactory.getLogger(SchemaProbe.class).error("The call has failed", cause))) {
            AdminClient admin = new AdminClient(loop, config, loop::isStopped);
            return admin.retry(timeout, () -> schemaIn(admin.await(askOnce(loop, config))));
        }
    }

    private static CompletableFuture<Frame> askOnce(NettyLoop loop, ClusterConfig config) {
        List<Node> nodes = config.nodes().stream()
                .filter(node -> node.partition() != Node.ORACLE)
                .limit(SizeLimits.MAX_REPLICAS)
                .toList();
        int maxBytes = new SizeLimits(config.maxCommandBytes()).maxFrameBytes();
        CompletableFuture<Frame> first = new CompletableFuture<>();
        AtomicInteger open = new AtomicInteger(nodes.size());
        loop.execute(() -> nodes.forEach(node ->
                OneShotRpc.ask(loop, config, node, new AdminFrame.AskSchema(), maxBytes, answer -> {
                    if (open.decrementAndGet() == 0 || answer instanceof AdminFrame.ActiveSchema) {
                        first.complete(answer);
                    }
                })));
        return first;
    }

    private static ServiceSchema schemaIn(Frame answer) {
        String why = answer instanceof Frame.Refused refused ? refused.reason() : "it sent something else";
        try {
            if (answer instanceof AdminFrame.ActiveSchema schema) {
                return ServiceSchema.parse(schema.text());
            }
        } catch (MalformedException e) {
            why = String.valueOf(e.getMessage());
        }
        throw new IllegalStateException("no node tells which service it runs (" + MessageText.line(why) + ")");
    }
}
