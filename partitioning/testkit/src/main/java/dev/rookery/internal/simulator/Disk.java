package dev.rookery.internal.simulator;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One replica's disk, which outlasts its lives, and what its engine can do for having one. */
final class Disk implements Durability {
    private final Agenda agenda;
    private final Group group;
    private List<Bytes> snapshot = List.of();
    private long snapshotPosition;
    private long fullUntilMicros;
    private long hungUntilMicros;

    Disk(Agenda agenda, Group group) {
        this.agenda = agenda;
        this.group = group;
    }

    void fill(long micros) {
        fullUntilMicros = agenda.nowMicros() + micros;
    }

    void hang(long micros) {
        hungUntilMicros = Math.max(hungUntilMicros, agenda.nowMicros() + micros);
    }

    /** How long it will yet hang. */
    long hangMicros() {
        return Math.max(0, hungUntilMicros - agenda.nowMicros());
    }

    void loseSnapshot() {
        snapshot = List.of();
        snapshotPosition = 0;
    }

    Spool newSpool() {
        return new Blocks(List.of());
    }

    @Override
    public @Nullable Stored openSnapshot() {
        return snapshot.isEmpty() ? null : new Stored(snapshotPosition, new Blocks(snapshot), damage -> damage);
    }

    @Override
    public void keep(Spool spool, Checkpoint at) {
        Blocks blocks = (Blocks) spool;
        blocks.requireWritable();
        if (at.position() >= snapshotPosition) {
            snapshot = List.copyOf(blocks.all);
            snapshotPosition = at.position();
        }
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
        return group.readIndex();
    }

    @Override
    public CompletableFuture<Void> changeMembers(int leaving, dev.rookery.internal.engine.@Nullable Member joining) {
        throw new Violation("Members do not change in a simulation.");
    }

    @Override
    public CompletableFuture<Void> transferLeadership(int replica) {
        throw new Violation("The seed picks the leaders in a simulation.");
    }

    private final class Blocks implements Spool {
        final List<Bytes> all;
        private int taken;
        private boolean closed;

        Blocks(List<Bytes> first) {
            all = new ArrayList<>(first);
        }

        @Override
        public void append(Bytes block) {
            requireWritable();
            all.add(block);
        }

        @Override
        public @Nullable Bytes take() {
            requireOpen();
            return taken == all.size() ? null : all.get(taken++);
        }

        @Override
        public long bytes() {
            return all.stream().mapToLong(Bytes::length).sum();
        }

        @Override
        public void close() {
            closed = true;
        }

        void requireWritable() {
            requireOpen();
            if (agenda.nowMicros() < fullUntilMicros) {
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
