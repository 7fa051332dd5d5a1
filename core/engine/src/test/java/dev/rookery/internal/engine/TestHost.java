package dev.rookery.internal.engine;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One start of one replica. It tells its group of every promise that its engine breaks. */
public final class TestHost implements EngineHost {
    private final TestGroup group;
    private final Semaphore gate = new Semaphore(1, true);
    private final AtomicBoolean delivering = new AtomicBoolean();
    private final AtomicInteger restoresToFail = new AtomicInteger();
    private final AtomicInteger restores = new AtomicInteger();
    private final AtomicInteger leaderChanges = new AtomicInteger();
    private volatile State state = new State(0, Ledger.EMPTY);
    private volatile int leader = NO_LEADER;
    private volatile Throwable nextFault;

    /** A host has none between a failed restore and the next good one. */
    private record State(long position, Ledger ledger) {}

    TestHost(TestGroup group) {
        this.group = group;
    }

    @Override
    public void deliver(long position, List<byte[]> entries) throws InterruptedException {
        group.check(!delivering.getAndSet(true), "Deliveries overlap");
        gate.acquire();
        try {
            if (nextFault != null) {
                throw new IllegalStateException(nextFault);
            }
            State before = state;
            group.check(before != null, "A delivery follows a failed restore");
            group.check(position > before.position(), "Position " + position + " follows " + before.position());
            state = new State(position, before.ledger().after(position, entries));
            group.delivered(position, state.ledger());
        } finally {
            gate.release();
            delivering.set(false);
        }
    }

    @Override
    public void leaderChanged(int newLeader) {
        leader = newLeader;
        leaderChanges.incrementAndGet();
        group.changed();
    }

    @Override
    public CompletableFuture<Long> restore(int peer, long minPosition) {
        TestHost donor = group.host(peer);
        State snapshot = donor == null ? null : donor.state;
        if (restoresToFail.getAndUpdate(n -> Math.max(0, n - 1)) > 0
                || snapshot == null
                || snapshot.position() < minPosition) {
            state = null;
            return CompletableFuture.failedFuture(new IOException("The snapshot broke off"));
        }
        state = snapshot;
        restores.incrementAndGet();
        return CompletableFuture.completedFuture(snapshot.position());
    }

    @Override
    public void failed(Throwable cause) {
        group.failed(cause);
    }

    /** Blocks deliveries until {@link #resume}. */
    public void pause() {
        gate.acquireUninterruptibly();
    }

    public void resume() {
        gate.release();
    }

    public boolean blocked() {
        return gate.hasQueuedThreads();
    }

    public void failRestores(int count) {
        restoresToFail.set(count);
    }

    public void failDeliveries(Throwable fault) {
        nextFault = fault;
    }

    public Ledger ledger() {
        State now = state;
        return now == null ? Ledger.EMPTY : now.ledger();
    }

    public long position() {
        State now = state;
        return now == null ? 0 : now.position();
    }

    public int leader() {
        return leader;
    }

    public int leaderChanges() {
        return leaderChanges.get();
    }

    public int restores() {
        return restores.get();
    }
}
