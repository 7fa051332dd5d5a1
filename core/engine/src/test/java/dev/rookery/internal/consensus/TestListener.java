package dev.rookery.internal.consensus;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One start of one replica. It tells its group of every promise that its engine breaks. */
public final class TestListener implements EngineListener {
    private final TestGroup group;
    private final Semaphore gate = new Semaphore(1, true);
    private final AtomicBoolean delivering = new AtomicBoolean();
    private final AtomicInteger restoresToFail = new AtomicInteger();
    private final AtomicInteger restores = new AtomicInteger();
    private final AtomicInteger leaderChanges = new AtomicInteger();
    private final int replica;
    private volatile State state;
    private volatile int leader = NO_LEADER;
    private volatile Throwable nextFault;

    private volatile GroupConfiguration configuration = GroupConfiguration.EMPTY;
    private volatile String problem = "";
    private volatile String obstacle = "";

    /** All of it is its snapshot. */
    record State(LogPosition at, AppliedEntries ledger) {
        static final State EMPTY = new State(LogPosition.START, AppliedEntries.EMPTY);

        long position() {
            return at.position();
        }
    }

    TestListener(TestGroup group, int replica, State stored) {
        this.group = group;
        this.replica = replica;
        this.state = stored;
    }

    @Override
    public void deliver(long position, long term, List<byte[]> entries) throws InterruptedException {
        group.check(!delivering.getAndSet(true), "Deliveries overlap");
        gate.acquire();
        apply(position, term, entries);
    }

    @Override
    public boolean tryDeliver(long position, long term, List<byte[]> entries) {
        if (!gate.tryAcquire()) {
            return false;
        }
        group.check(!delivering.getAndSet(true), "Deliveries overlap");
        apply(position, term, entries);
        return true;
    }

    private void apply(long position, long term, List<byte[]> entries) {
        try {
            if (nextFault != null) {
                throw new IllegalStateException(nextFault);
            }
            State before = state;

            group.check(position > before.position(), "Position " + position + " follows " + before.position());
            state = new State(new LogPosition(position, term), before.ledger().after(position, entries));
            group.grew(
                    replica,
                    state,
                    entries.stream().mapToInt(entry -> entry.length).sum());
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
    public CompletableFuture<LogPosition> restore(int peer, long minPosition) {
        TestListener donor = group.host(peer);
        State snapshot = donor == null ? null : donor.state;
        if (restoresToFail.getAndUpdate(n -> Math.max(0, n - 1)) > 0
                || snapshot == null
                || snapshot.position() < minPosition) {

            return CompletableFuture.failedFuture(new IOException("The snapshot broke off"));
        }
        state = snapshot;
        group.store(replica, snapshot);
        restores.incrementAndGet();
        return CompletableFuture.completedFuture(snapshot.at());
    }

    @Override
    public void membersChanged(GroupConfiguration next) {
        configuration = next;
        group.changed();
    }

    @Override
    public void problemChanged(String next) {
        problem = next;
        group.changed();
    }

    @Override
    public void joinBlockerChanged(String next) {
        obstacle = next;
        group.changed();
    }

    public String obstacle() {
        return obstacle;
    }

    public String problem() {
        return problem;
    }

    public GroupConfiguration configuration() {
        return configuration;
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

    public AppliedEntries ledger() {
        return state.ledger();
    }

    public long position() {
        return state.position();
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
