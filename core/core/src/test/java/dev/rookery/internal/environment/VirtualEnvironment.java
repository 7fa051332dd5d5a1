package dev.rookery.internal.environment;

import dev.rookery.internal.snapshot.MemorySnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.VirtualLoop;
import dev.rookery.scheduling.Scheduler;

/** One replica's environment on a {@link VirtualLoop}, with no threads and no disk. A subclass acts as the engine. */
public abstract class VirtualEnvironment implements Environment {
    private final Problems problems = new Problems("replica");
    private final VirtualLoop loop;
    private final int capacity;

    protected VirtualEnvironment(VirtualLoop loop, int capacity) {
        this.loop = loop;
        this.capacity = capacity;
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    /** One thread runs everything. */
    @Override
    public boolean isOnLoop() {
        return true;
    }

    @Override
    public long wallMillis() {
        return loop.monotonicMillis();
    }

    @Override
    public long nonce() {
        return loop.nonce();
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public int capacity() {
        return capacity;
    }

    @Override
    public Scheduler startScheduler() {
        return new InLineScheduler(loop(), task -> {});
    }

    @Override
    public void inBackground(Runnable task) {
        loop().execute(task);
    }

    @Override
    public Runnable newThrottle() {
        return () -> {};
    }

    @Override
    public SnapshotBlocks newSpool() {
        return new MemorySnapshotBlocks();
    }

    @Override
    public DurableStorage storage() {
        return null;
    }
}
