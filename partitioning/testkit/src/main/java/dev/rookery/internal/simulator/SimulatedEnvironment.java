package dev.rookery.internal.simulator;

import dev.rookery.Node;
import dev.rookery.StoreKind;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.scheduling.Scheduler;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The clock, threads, engine and disk of one {@link SimulatedReplica}. */
final class SimulatedEnvironment implements Environment {
    private final SimulationContext context;
    private final EventQueue events;
    private final SimulatedLog log;
    private final SimulatedReplica member;
    private final SimulatedProcess process;
    private final SimulatedDisk disk;
    private final Problems problems;
    private final boolean usesDiskStore;
    private long skewMillis;
    private boolean fit = true;
    private boolean onLargeStack;

    SimulatedEnvironment(SimulationContext context, SimulatedLog log, SimulatedReplica member) {
        this.context = context;
        this.events = context.events();
        this.log = log;
        this.member = member;
        this.process = member.process;
        this.disk = member.disk;
        this.problems = new Problems(member.node.name());
        // Now and then a replica starts with the other store.
        this.usesDiskStore = context.scenario().config().store() == StoreKind.DISK
                && log.partition != Node.ORACLE
                && !events.oneIn(8);
        disk.useDiskStore(usesDiskStore ? this::diskStore : null);
    }

    void skewClock(long millis) {
        skewMillis = millis;
    }

    /** What the replica has last told its engine. */
    boolean isFitToLead() {
        return fit;
    }

    boolean isOnLargeStack() {
        return onLargeStack;
    }

    @Override
    public EventLoop loop() {
        return process;
    }

    @Override
    public void propose(byte[] entry) {
        log.propose(entry);
    }

    /** One thread runs everything. */
    @Override
    public boolean isOnLoop() {
        return true;
    }

    @Override
    public long wallMillis() {
        return events.wallMillis() + skewMillis;
    }

    @Override
    public long nonce() {
        return events.random.nextLong();
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public int capacity() {
        return context.scenario().capacity();
    }

    @Override
    public Scheduler startScheduler() {
        member.hang.forget();
        member.checker.newCopy();
        return new SimulatedWorkers(
                events,
                process,
                context.scenario(),
                member.hang,
                member.miscalculation::aboutToRun,
                member.checker::ran);
    }

    @Override
    public <T> T withLargeStack(Supplier<T> action) {
        onLargeStack = true;
        try {
            return action.get();
        } finally {
            onLargeStack = false;
        }
    }

    @Override
    public void setFitToLead(boolean isFit) {
        fit = isFit;
        if (!isFit) {
            member.hang.endSoon();
        }
        log.replaceUnfitLeader();
    }

    @Override
    public void inBackground(Runnable task) {
        process.after(disk.hangMicros() + events.spanMicros(5), () -> process.offLoop(task));
    }

    @Override
    public KeyValueStore newStore() {
        return usesDiskStore ? diskStore(new MemoryStore()) : new MemoryStore();
    }

    @Override
    public SnapshotBlocks newSpool() {
        return disk.newSpool();
    }

    @Override
    public double storeFill(long usedBytes, boolean onHeap) {
        return disk.isStoreFull() && log.partition != Node.ORACLE ? 1 : 0;
    }

    @Override
    public MetricsListener metrics() {
        return member.checker;
    }

    @Override
    public Runnable newThrottle() {
        return () -> {};
    }

    @Override
    public @Nullable DurableStorage storage() {
        return context.scenario().isDurable() ? disk : null;
    }

    private KeyValueStore diskStore(MemoryStore entries) {
        return new SimulatedDiskStore(entries, events, process::isOnLoop);
    }
}
