package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.watchdog.DiskWatchdog;
import dev.rookery.internal.watchdog.HungCommands;
import dev.rookery.internal.watchdog.LeaderEligibility;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Schedulers;
import java.security.SecureRandom;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Environment} of a replica that runs in a server: real threads, clocks and files, and its engine. */
final class ServerEnvironment implements Environment {

    /**
     * What the event loop spends on a command only if a worker runs it: it copies the command's bytes, takes the outcome
     * from a queue, and retires the task when that has left the processor's cache.
     */
    private static final int HAND_OFF_NANOS = 1_500;

    private final ClusterConfig config;
    private final Node self;
    private final NettyLoop loop;
    private final CompletableFuture<? extends Engine> engine;
    private final @Nullable DurableEngineRunner durable;
    private final ReplicaStoreFactory stores;
    private final BackgroundWork background;
    private final Problems problems;
    private final LeaderEligibility eligibility;
    private final HungCommands hungCommands;
    private final DiskWatchdog diskWatchdog;
    private final Supplier<MetricsListener> metrics;
    private final LongSupplier lastEntryNanos;
    private final Consumer<Throwable> onFailure;
    private final HeapQuota heapQuota = new HeapQuota(HeapQuota.Heap.OF_PROCESS);
    private final SecureRandom random = new SecureRandom();
    private final boolean acceptsNewResults = Boolean.getBoolean(ReplicaServer.ACCEPT_PROPERTY);

    ServerEnvironment(
            ClusterConfig config,
            Node self,
            NettyLoop loop,
            CompletableFuture<? extends Engine> engine,
            @Nullable DurableEngineRunner durable,
            ReplicaStoreFactory stores,
            BackgroundWork background,
            Problems problems,
            LeaderEligibility eligibility,
            HungCommands hungCommands,
            DiskWatchdog diskWatchdog,
            Supplier<MetricsListener> metrics,
            LongSupplier lastEntryNanos,
            Consumer<Throwable> onFailure) {
        this.config = config;
        this.self = self;
        this.loop = loop;
        this.engine = engine;
        this.durable = durable;
        this.stores = stores;
        this.background = background;
        this.problems = problems;
        this.eligibility = eligibility;
        this.hungCommands = hungCommands;
        this.diskWatchdog = diskWatchdog;
        this.metrics = metrics;
        this.lastEntryNanos = lastEntryNanos;
        this.onFailure = onFailure;
    }

    /** Gives the store's share of the heap back to the process's other replicas. */
    void close() {
        heapQuota.close();
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public void propose(byte[] entry) {
        // An engine can name its leader a moment before its start returns.
        engine.join().propose(entry);
    }

    @Override
    public boolean isEnginePipelined() {
        return engine.join().isPipelined();
    }

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long nonce() {
        return random.nextLong();
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public int capacity() {
        return ReplicaServer.CAPACITY;
    }

    @Override
    public Scheduler startScheduler() {
        return Schedulers.builder()
                .workers(config.workers())
                .capacity(ReplicaServer.CAPACITY)
                .handOffNanos(HAND_OFF_NANOS)
                .threadName("rookery-" + self.name() + "-worker")
                .onFailure(onFailure)
                .start(config.scheduler());
    }

    @Override
    public void stop(Scheduler scheduler) {
        Threads.runOrAbandon("rookery-" + self.name() + "-stop-workers", Threads.STOP_TIMEOUT, scheduler::close);
    }

    @Override
    public <T> T withLargeStack(Supplier<T> action) {
        return Threads.withLargeStack("rookery-" + self.name() + "-retry", action);
    }

    @Override
    public void setFitToLead(boolean fit) {
        eligibility.set(LeaderEligibility.Obstacle.STALLED_COMMAND, !fit);
    }

    @Override
    public Set<String> skippedCommands() {
        return ReplicaServer.commandsToSkip();
    }

    @Override
    public boolean acceptsNewResults() {
        return acceptsNewResults;
    }

    @Override
    public boolean isOnLoop() {
        return loop.inLoop();
    }

    @Override
    public boolean mayRunOnLoop(String commandType) {
        return !hungCommands.contains(commandType);
    }

    @Override
    public void inBackground(Runnable task) {
        background.run(task);
    }

    @Override
    public SnapshotBlocks newSpool() {
        SnapshotFile blocks = durable == null ? SnapshotFile.temporary() : durable.newSpool();
        blocks.accessThrough(diskWatchdog);
        background.closeAtEnd(blocks);
        return blocks;
    }

    @Override
    public double storeFill(long usedBytes, boolean onHeap) {
        double heapFill = onHeap ? heapQuota.fill(usedBytes) : 0;
        // The location oracle's state has a fixed bound, and the oracle is needed to move keys off a full
        // partition.
        if (self.partition() == Node.ORACLE) {
            return 0;
        }
        OptionalLong limit = config.storeLimitBytes();
        return limit.isPresent() ? (double) usedBytes / limit.getAsLong() : heapFill;
    }

    @Override
    public KeyValueStore newStore() {
        return stores.newStore();
    }

    @Override
    public MetricsListener metrics() {
        return metrics.get();
    }

    @Override
    public Runnable newThrottle() {
        return new BackgroundThrottle(lastEntryNanos);
    }

    @Override
    public @Nullable DurableStorage storage() {
        return durable;
    }
}
