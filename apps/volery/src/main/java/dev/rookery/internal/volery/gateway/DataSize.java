package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.MeasureShard;
import dev.rookery.internal.volery.tree.Shards;
import io.netty.channel.EventLoop;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Measures the length of all paths and data. That reads every node, so it is done only on demand, and with pauses. */
@SuppressWarnings("FutureReturnValueIgnored") // The futures fail only after the loop has stopped.
final class DataSize {
    private static final long MAX_WAIT_MILLIS = 1000;

    /** The pause after a measurement, for each page beyond a shard's first. It is 10 minutes for a million nodes. */
    private static final long PAUSE_MILLIS_PER_PAGE = 600;

    private final NonBlockingClient cluster;
    private final EventLoop loop;

    /** Completes when the latest measurement has ended. */
    private CompletableFuture<Void> measured = CompletableFuture.completedFuture(null);

    private OptionalLong lastBytes = OptionalLong.empty();
    private long nextMillis = GatewayServer.millis();
    private int openShards;
    private long bytes;
    private long furtherPages;
    private boolean failed;

    DataSize(NonBlockingClient cluster, EventLoop loop) {
        this.cluster = cluster;
        this.loop = loop;
    }

    /** Starts a measurement if one is due, and waits briefly for it. Then passes on the latest size, if there is one. */
    void ask(Consumer<OptionalLong> onAnswer) {
        if (measured.isDone() && GatewayServer.millis() >= nextMillis) {
            measured = new CompletableFuture<>();
            openShards = Shards.COUNT;
            bytes = 0;
            furtherPages = 0;
            failed = false;
            for (int shard = 0; shard < Shards.COUNT; shard++) {
                measure(shard, "");
            }
        }
        measured.copy()
                .completeOnTimeout(null, MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .thenRunAsync(() -> onAnswer.accept(lastBytes), loop);
    }

    private void measure(int shard, String after) {
        cluster.send(
                new MeasureShard(shard, after),
                page -> {
                    bytes += page.bytes();
                    if (page.lastPath().isEmpty()) {
                        shardEnded();
                    } else {
                        furtherPages++;
                        measure(shard, page.lastPath());
                    }
                },
                failure -> {
                    failed = true;
                    shardEnded();
                });
    }

    private void shardEnded() {
        if (--openShards == 0) {
            lastBytes = failed ? lastBytes : OptionalLong.of(bytes);
            nextMillis = GatewayServer.millis() + furtherPages * PAUSE_MILLIS_PER_PAGE;
            measured.complete(null);
        }
    }
}
