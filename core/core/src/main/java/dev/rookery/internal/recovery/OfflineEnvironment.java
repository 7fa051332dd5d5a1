package dev.rookery.internal.recovery;

import dev.rookery.Node;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.scheduling.SteppedScheduler;
import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.internal.server.ReplicaServer;
import dev.rookery.internal.server.Threads;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs replicas with no network, no passing time and no threads, so that the caller can tell when they are idle. */
final class OfflineEnvironment implements Environment, AutoCloseable {
    /** A replica polls for room at this delay. What it schedules for later concerns peers and clients, and never runs here. */
    private static final long POLL_MILLIS = 1;

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final List<Runnable> polls = new ArrayList<>();
    private final List<SteppedScheduler> schedulers = new ArrayList<>();
    private final List<SnapshotBlocks> temporaryFiles = new ArrayList<>();
    private final List<KeyValueStore> stores = new ArrayList<>();
    private final Supplier<KeyValueStore> emptyStores;
    private final Problems problems = new Problems("The recovery");
    private final EventLoop loop = new OfflineLoop();
    private final SecureRandom random = new SecureRandom();

    OfflineEnvironment(Supplier<KeyValueStore> emptyStores) {
        this.emptyStores = emptyStores;
    }

    void runUntilIdle() {
        do {
            runTasks();
            tasks.addAll(polls);
            polls.clear();
            runTasks();
        } while (runWorkers());
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public void propose(byte[] entry) {
        throw new IllegalStateException("A replica that never leads has proposed an entry.");
    }

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long nonce() {
        return random.nextLong();
    }

    /** The same capacity as a server's, since the flow control credit for multi-partition commands follows from it. */
    @Override
    public int capacity() {
        return ReplicaServer.CAPACITY;
    }

    /** A scheduler in which a command that waits forever holds up only the commands that conflict with it. */
    @Override
    public Scheduler startScheduler() {
        SteppedScheduler scheduler = SchedulerFactory.stepped(SchedulerKind.LATE, 1, 1, capacity());
        schedulers.add(scheduler);
        return scheduler;
    }

    @Override
    public <T> T withLargeStack(Supplier<T> action) {
        return Threads.withLargeStack("rookery-recovery-retry", action);
    }

    @Override
    public Set<String> skippedCommands() {
        return ReplicaServer.commandsToSkip();
    }

    @Override
    public boolean acceptsNewResults() {
        return OldLogCheck.isAcceptedByOperator();
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public void inBackground(Runnable task) {
        tasks.add(task);
    }

    @Override
    public Runnable newThrottle() {
        return () -> {};
    }

    @Override
    public SnapshotBlocks newSpool() {
        SnapshotBlocks blocks = SnapshotFile.temporary();
        temporaryFiles.add(blocks);
        return blocks;
    }

    @Override
    public KeyValueStore newStore() {
        KeyValueStore store = emptyStores.get();
        stores.add(store);
        return store;
    }

    @Override
    public @Nullable DurableStorage storage() {
        return null;
    }

    @Override
    public void close() {
        temporaryFiles.forEach(SnapshotBlocks::close);
        stores.forEach(KeyValueStore::close);
    }

    private void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    private boolean runWorkers() {
        boolean moved = false;
        for (SteppedScheduler scheduler : schedulers) {
            for (int agent = 0; agent < scheduler.agents(); agent++) {
                while (scheduler.step(agent)) {
                    moved = true;
                }
            }
        }
        return moved;
    }

    private final class OfflineLoop implements EventLoop {
        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }

        @Override
        public void schedule(long delayMillis, Runnable task) {
            if (delayMillis <= POLL_MILLIS) {
                polls.add(task);
            }
        }

        @Override
        public long monotonicMillis() {
            return 0;
        }

        @Override
        public Link connect(Node node, Link.Listener listener) {
            return new SilentLink();
        }
    }

    private static final class SilentLink implements Link {
        @Override
        public void send(Frame frame) {}

        @Override
        public void allowFrames(int maxBytes) {}

        @Override
        public void pause(boolean paused) {}

        @Override
        public long excessBytes() {
            return 0;
        }

        @Override
        public void close() {}
    }
}
