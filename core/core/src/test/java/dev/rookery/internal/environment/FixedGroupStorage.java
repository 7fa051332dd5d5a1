package dev.rookery.internal.environment;

import dev.rookery.internal.consensus.Member;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/** The engine's part of a test's storage: the group exists, and keeps its members. A subclass keeps the snapshots. */
public abstract class FixedGroupStorage implements DurableStorage {
    private final LongSupplier committed;

    /** @param committed gives the read index */
    protected FixedGroupStorage(LongSupplier committed) {
        this.committed = committed;
    }

    @Override
    public long incarnation() {
        return 0;
    }

    @Override
    public boolean hasLog() {
        return true;
    }

    @Override
    public boolean hasFormat1() {
        return false;
    }

    @Override
    public CompletableFuture<Long> readIndex() {
        return CompletableFuture.completedFuture(committed.getAsLong());
    }

    @Override
    public CompletableFuture<Void> changeMembers(int leaving, Member joining) {
        throw new AssertionError("The members do not change.");
    }

    @Override
    public CompletableFuture<Void> transferLeadership(int replica) {
        throw new AssertionError("The test picks the leaders.");
    }
}
