package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.CountNodes.Totals;
import dev.rookery.internal.volery.tree.ReadShardStats;
import dev.rookery.internal.volery.tree.Shards;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Finds out whether the cluster serves, by a round of reads of every shard. One round runs at a time. A caller gets a
 * round that began after its call, so the totals include all writes that ended before.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The futures fail only after the loop has stopped.
final class ClusterProbe {
    /** The cluster counts as down if it takes longer than this to answer. */
    static final long TIMEOUT_MILLIS = 3000;

    private final NonBlockingClient cluster;
    private final EventLoop loop;

    /** The callers of the next round. Each leaves within the timeout, also if that round never begins. */
    private final List<CompletableFuture<Optional<Totals>>> waiting = new ArrayList<>();

    private boolean running;

    ClusterProbe(NonBlockingClient cluster, EventLoop loop) {
        this.cluster = cluster;
        this.loop = loop;
    }

    /** Passes on the cluster's totals, or nothing if a partition does not answer in time. */
    void ask(Consumer<Optional<Totals>> onAnswer) {
        CompletableFuture<Optional<Totals>> answer = new CompletableFuture<>();
        answer.thenAccept(onAnswer);
        waiting.add(answer);
        loop.schedule(
                () -> {
                    answer.complete(Optional.empty());
                    waiting.removeIf(CompletableFuture::isDone);
                },
                TIMEOUT_MILLIS,
                TimeUnit.MILLISECONDS);
        startRound();
    }

    private void startRound() {
        if (running || waiting.isEmpty()) {
            return;
        }
        running = true;
        Round round = new Round(List.copyOf(waiting));
        waiting.clear();
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            cluster.send(
                    new ReadShardStats(shard),
                    totals -> {
                        round.shards.add(totals);
                        round.readEnded();
                    },
                    failure -> round.readEnded());
        }
    }

    private final class Round {
        final List<Totals> shards = new ArrayList<>();

        private final List<CompletableFuture<Optional<Totals>>> callers;
        private int openReads = Shards.COUNT;

        Round(List<CompletableFuture<Optional<Totals>>> callers) {
            this.callers = callers;
        }

        void readEnded() {
            if (--openReads == 0) {
                Optional<Totals> totals =
                        shards.size() == Shards.COUNT ? Optional.of(Totals.of(shards)) : Optional.empty();
                callers.forEach(caller -> caller.complete(totals));
                running = false;
                startRound();
            }
        }
    }
}
