package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.FixedGroupStorage;
import dev.rookery.internal.snapshot.MemorySnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Keeps the latest snapshot of a {@link RollingCluster}'s replica across its restarts. */
final class MemoryDisk extends FixedGroupStorage {
    private List<ByteSlice> snapshot = List.of();
    private long position;

    MemoryDisk(LongSupplier committed) {
        super(committed);
    }

    @Override
    public Stored openSnapshot(long minPosition) {
        if (snapshot.isEmpty() || position < minPosition) {
            return null;
        }
        SnapshotBlocks blocks = new MemorySnapshotBlocks();
        snapshot.forEach(blocks::append);
        return new Stored(position, blocks, damage -> damage);
    }

    @Override
    public void keep(SnapshotBlocks blocks, LogPosition at) {
        snapshot = Stream.generate(blocks::take).takeWhile(Objects::nonNull).toList();
        snapshot.forEach(blocks::append);
        position = at.position();
    }
}
