package dev.rookery.internal.server;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.watchdog.DiskWatchdog;
import dev.rookery.internal.watchdog.JoinMonitor;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes an engine's calls to the replica's loop and monitors. A delivery blocks while the replica is behind. */
final class ReplicaEngineListener implements EngineListener {
    private static final int MAX_UNDELIVERED_BYTES = 4 << 20;
    /** What a delivery counts for besides its entries, so that empty deliveries are bounded too. */
    private static final int DELIVERY_OVERHEAD_BYTES = 1024;

    private final NettyLoop loop;
    private final Supplier<Replica> replica;
    private final @Nullable DurableEngineRunner durable;
    private final Problems problems;
    private final JoinMonitor joinMonitor;
    private final DiskWatchdog diskWatchdog;
    private final Consumer<Throwable> onFailure;
    private final Semaphore deliveryCredit = new Semaphore(MAX_UNDELIVERED_BYTES);
    private volatile long lastEntryNanos;

    ReplicaEngineListener(
            NettyLoop loop,
            Supplier<Replica> replica,
            @Nullable DurableEngineRunner durable,
            Problems problems,
            JoinMonitor joinMonitor,
            DiskWatchdog diskWatchdog,
            Consumer<Throwable> onFailure) {
        this.loop = loop;
        this.replica = replica;
        this.durable = durable;
        this.problems = problems;
        this.joinMonitor = joinMonitor;
        this.diskWatchdog = diskWatchdog;
        this.onFailure = onFailure;
    }

    /** The {@link System#nanoTime} of the latest delivery. */
    long lastEntryNanos() {
        return lastEntryNanos;
    }

    /** Frees an engine that is blocked in a delivery. Call it once the loop has stopped, when later deliveries return at once. */
    void unblock() {
        deliveryCredit.release(MAX_UNDELIVERED_BYTES);
    }

    @Override
    public void deliver(long position, long term, List<byte[]> entries) throws InterruptedException {
        if (loop.isStopped()) {
            return;
        }
        int weight = weigh(entries);
        deliveryCredit.acquire(weight);
        passOn(position, term, entries, weight);
    }

    @Override
    public boolean tryDeliver(long position, long term, List<byte[]> entries) {
        int weight = weigh(entries);
        if (!deliveryCredit.tryAcquire(weight)) {
            return false;
        }
        passOn(position, term, entries, weight);
        return true;
    }

    private static int weigh(List<byte[]> entries) {
        long bytes = DELIVERY_OVERHEAD_BYTES;
        for (byte[] entry : entries) {
            bytes += entry.length;
        }
        return (int) Math.min(MAX_UNDELIVERED_BYTES, bytes);
    }

    private void passOn(long position, long term, List<byte[]> entries, int weight) {
        lastEntryNanos = System.nanoTime();
        loop.execute(() ->
                replica.get().deliver(new LogPosition(position, term), entries, () -> deliveryCredit.release(weight)));
    }

    @Override
    public void leaderChanged(int leader) {
        loop.execute(() -> replica.get().leaderChanged(leader));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The action completes the future that is returned.
    public CompletableFuture<LogPosition> restore(int peer, long minPosition) {
        CompletableFuture<LogPosition> restored = new CompletableFuture<>();
        loop.execute(() -> replica.get().restore(peer, minPosition).whenComplete((position, failure) -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (cause == null) {
                restored.complete(position);
            } else if (cause instanceof IOException) {
                restored.completeExceptionally(cause);
            } else {
                // The replica's state may be partly replaced.
                onFailure.accept(cause);
            }
        }));
        return restored;
    }

    @Override
    public void membersChanged(GroupConfiguration configuration) {
        GroupConfiguration versioned = requireNonNull(durable).versioned(configuration);
        loop.execute(() -> replica.get().membersChanged(versioned));
    }

    @Override
    public void problemChanged(String problem) {
        problems.set(Problems.Kind.ENGINE, problem);
    }

    @Override
    public void joinBlockerChanged(String obstacle) {
        joinMonitor.obstacleChanged(obstacle);
    }

    @Override
    public void linkChanged(int peer, String failure) {
        joinMonitor.linkChanged(peer, failure);
    }

    @Override
    public void diskStallChanged(boolean stalled) {
        diskWatchdog.setLogStalled(stalled);
    }

    /** A start checks the first release's entries only from its snapshot on, so earlier ones must not run anywhere. */
    @Override
    public boolean maySendCoveredEntry(byte[] entry) {
        return !Batch.isOfFirstRelease(entry);
    }

    @Override
    public void failed(Throwable cause) {
        onFailure.accept(cause);
    }
}
