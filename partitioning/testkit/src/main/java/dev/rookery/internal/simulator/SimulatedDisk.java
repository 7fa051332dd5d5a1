package dev.rookery.internal.simulator;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.SnapshotOutput;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One replica's disk, which survives its restarts, and the services of a durable engine. */
final class SimulatedDisk implements DurableStorage {
    private final EventQueue events;
    private final SimulatedLog log;
    private List<ByteSlice> snapshot = List.of();
    /** Set if the snapshot is that of a checkpoint. */
    private @Nullable SimulatedCheckpoint checkpoint;

    /** How the replica's present process makes a disk store of some entries; null if it uses the memory store. */
    private @Nullable Function<MemoryStore, KeyValueStore> diskStores;

    private long snapshotPosition;
    private long fullUntilMicros;
    private boolean refusesOwnState;
    private boolean isOpeningFetch;
    private long hungUntilMicros;
    private long storeFullUntilMicros;

    SimulatedDisk(EventQueue events, SimulatedLog log) {
        this.events = events;
        this.log = log;
    }

    void fill(long micros) {
        fullUntilMicros = events.nowMicros() + micros;
    }

    /** Refuses snapshots of the replica's own state, or ends that. A peer's snapshot can still be {@link #fetch}ed. */
    void refuseOwnState(boolean refuses) {
        refusesOwnState = refuses;
    }

    /** Starts a fetch. The spool that it opens is for a peer's snapshot. */
    <T> T fetch(Supplier<T> start) {
        isOpeningFetch = true;
        try {
            return start.get();
        } finally {
            isOpeningFetch = false;
        }
    }

    /** Has the replica's store be at its limit for a while, also across restarts. */
    void fillStore(long micros) {
        storeFullUntilMicros = events.nowMicros() + micros;
    }

    boolean isStoreFull() {
        return events.nowMicros() < storeFullUntilMicros;
    }

    void hang(long micros) {
        hungUntilMicros = Math.max(hungUntilMicros, events.nowMicros() + micros);
    }

    /** How much longer the disk will hang. */
    long hangMicros() {
        return Math.max(0, hungUntilMicros - events.nowMicros());
    }

    void useDiskStore(@Nullable Function<MemoryStore, KeyValueStore> stores) {
        diskStores = stores;
    }

    void loseSnapshot() {
        checkpoint = null;
        snapshot = List.of();
        snapshotPosition = 0;
    }

    SnapshotBlocks newSpool() {
        return new Blocks(List.of());
    }

    @Override
    public @Nullable Stored openSnapshot(long minPosition) {
        return snapshot.isEmpty() || snapshotPosition < minPosition
                ? null
                : new Stored(snapshotPosition, new Blocks(snapshot), damage -> damage);
    }

    @Override
    public void keep(SnapshotBlocks spool, LogPosition at) {
        Blocks blocks = (Blocks) spool;
        blocks.requireWritable();
        if (at.position() >= snapshotPosition) {
            snapshot = List.copyOf(blocks.all);
            snapshotPosition = at.position();
            checkpoint = null;
        }
    }

    @Override
    public boolean takesCheckpoints() {
        return diskStores != null;
    }

    @Override
    public boolean hasCheckpoint() {
        return checkpoint != null;
    }

    @Override
    public @Nullable Reopened openCheckpoint() {
        return checkpoint == null || diskStores == null
                ? null
                : new Reopened(
                        diskStores.apply(SimulatedDiskStore.copyOf(checkpoint.entries)),
                        checkpoint.keyCount,
                        new Stored(snapshotPosition, new Blocks(checkpoint.sequencerState), damage -> damage));
    }

    @Override
    public SnapshotOutput newCheckpoint(LogPosition at, KeyValueStore entries) {
        return new SimulatedCheckpoint(at, entries, written -> {
            keep(new Blocks(written.snapshot), at);
            checkpoint = at.position() == snapshotPosition ? written : checkpoint;
        });
    }

    @Override
    public long incarnation() {
        return 0;
    }

    @Override
    public boolean hasFormat1() {
        return false;
    }

    @Override
    public boolean hasLog() {
        return true;
    }

    @Override
    public CompletableFuture<Long> readIndex() {
        return log.readIndex();
    }

    @Override
    public CompletableFuture<Void> changeMembers(int leaving, @Nullable Member joining) {
        throw new Violation("Members do not change in a simulation.");
    }

    @Override
    public CompletableFuture<Void> transferLeadership(int replica) {
        throw new Violation("The seed picks the leaders in a simulation.");
    }

    private final class Blocks implements SnapshotBlocks {
        final List<ByteSlice> all;
        private final boolean isFromPeer = isOpeningFetch;
        private int taken;
        private boolean closed;

        Blocks(List<ByteSlice> first) {
            all = new ArrayList<>(first);
        }

        @Override
        public void append(ByteSlice block) {
            requireWritable();
            all.add(block);
        }

        @Override
        public @Nullable ByteSlice take() {
            requireOpen();
            return taken == all.size() ? null : all.get(taken++);
        }

        @Override
        public long bytes() {
            return all.stream().mapToLong(ByteSlice::length).sum();
        }

        @Override
        public void close() {
            closed = true;
        }

        void requireWritable() {
            requireOpen();
            if ((refusesOwnState && !isFromPeer) || events.nowMicros() < fullUntilMicros) {
                throw new UncheckedIOException(new IOException("No space left on device"));
            }
        }

        private void requireOpen() {
            if (closed) {
                throw new UncheckedIOException(new IOException("The spool is closed"));
            }
        }
    }
}
