package dev.rookery.benchmarks.peers.jraft;

import com.alipay.sofa.jraft.error.RemotingException;
import com.alipay.sofa.jraft.option.RpcOptions;
import com.alipay.sofa.jraft.rpc.InvokeCallback;
import com.alipay.sofa.jraft.rpc.RpcClient;
import com.alipay.sofa.jraft.util.Endpoint;
import com.alipay.sofa.jraft.util.RpcFactoryHelper;
import dev.rookery.benchmarks.peers.PendingPut;
import dev.rookery.benchmarks.peers.QueueingClient;
import dev.rookery.benchmarks.peers.ReplicaMap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Packs the writes that wait into one call, as the client of SOFAJRaft's own store, RheaKV, does. It never waits for
 * more.
 */
final class BatchingClient extends QueueingClient<BlockingQueue<PendingPut>> {
    private static final int MAX_BATCH_PUTS = 256;
    private static final int TIMEOUT_MILLIS = 30_000;

    private final AtomicLong acknowledged = new AtomicLong();
    private final RpcClient rpc = RpcFactoryHelper.rpcFactory().createRpcClient();
    private final Endpoint leader;
    private final ReplicaMap leadersMap;

    BatchingClient(Endpoint leader, ReplicaMap leadersMap) throws InterruptedException {
        super(LinkedBlockingQueue::new);
        this.leader = leader;
        this.leadersMap = leadersMap;
        rpc.init(new RpcOptions());
        // Bolt connects in the background, and fails calls meanwhile.
        while (!rpc.checkConnection(leader, true)) {
            Thread.sleep(10);
        }
        new Thread(this::sendBatches, "jraft-client-batcher").start();
    }

    long acknowledged() {
        return acknowledged.get();
    }

    @Override
    public CompletableFuture<byte[]> get(String key) {
        return CompletableFuture.completedFuture(leadersMap.get(key));
    }

    private void sendBatches() {
        try {
            while (true) {
                List<PendingPut> puts = new ArrayList<>();
                puts.add(unsent.take());
                unsent.drainTo(puts, MAX_BATCH_PUTS - 1);
                OpenCall call = new OpenCall(puts);
                try {
                    rpc.invokeAsync(leader, PutBatch.of(puts), call, TIMEOUT_MILLIS);
                } catch (RemotingException e) {
                    call.fail(e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class OpenCall implements InvokeCallback {
        private final List<PendingPut> puts;

        OpenCall(List<PendingPut> puts) {
            this.puts = puts;
        }

        @Override
        public void complete(@Nullable Object result, @Nullable Throwable error) {
            if (result instanceof PutBatch.Reply reply && reply.error().isEmpty()) {
                acknowledged.addAndGet(puts.size());
                puts.forEach(put -> put.complete(null));
            } else {
                fail(error != null ? error : new IllegalStateException("The leader answered " + result));
            }
        }

        @Override
        public Executor executor() {
            return Runnable::run;
        }

        void fail(Throwable error) {
            puts.forEach(put -> put.completeExceptionally(error));
        }
    }
}
