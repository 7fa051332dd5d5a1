package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which partitions a cluster has. A number is used once, so both sets only grow, and updates can be merged in any
 * order. Immutable.
 */
public final class PartitionSet {
    private final BitSet joined;
    private final BitSet retired;
    private final BitSet members;
    private final int size;

    private PartitionSet(BitSet joined, BitSet retired) {
        this.joined = joined;
        this.retired = retired;
        this.members = (BitSet) joined.clone();
        members.andNot(retired);
        this.size = members.cardinality();
    }

    public static PartitionSet initial(int partitions) {
        BitSet joined = new BitSet();
        joined.set(0, partitions);
        return new PartitionSet(joined, new BitSet());
    }

    public static PartitionSet read(Decoder in) {
        PartitionSet layout = new PartitionSet(
                BitSet.valueOf(in.bytes().toArray()), BitSet.valueOf(in.bytes().toArray()));
        if (layout.members.isEmpty()
                || Math.max(layout.joined.length(), layout.retired.length()) > SizeLimits.MAX_PARTITIONS) {
            throw new MalformedException("a set of partitions is empty, or has too high a number");
        }
        return layout;
    }

    public void write(Encoder out) {
        out.bytes(ByteSlice.of(joined.toByteArray())).bytes(ByteSlice.of(retired.toByteArray()));
    }

    /** A copy. */
    public BitSet members() {
        return (BitSet) members.clone();
    }

    public IntStream stream() {
        return members.stream();
    }

    public int size() {
        return size;
    }

    /** The member with the lowest number. It coordinates placement changes. */
    public int first() {
        return members.nextSetBit(0);
    }

    public boolean has(int partition) {
        return partition >= 0 && members.get(partition);
    }

    public boolean isRetired(int partition) {
        return partition >= 0 && retired.get(partition);
    }

    /** Whether the partition has never been a member. */
    public boolean isNew(int partition) {
        return partition >= 0 && !joined.get(partition);
    }

    public PartitionSet with(int partition) {
        return new PartitionSet(union(joined, only(partition)), retired);
    }

    public PartitionSet without(int partition) {
        return new PartitionSet(joined, union(retired, only(partition)));
    }

    public PartitionSet merge(PartitionSet other) {
        return new PartitionSet(union(joined, other.joined), union(retired, other.retired));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PartitionSet that && joined.equals(that.joined) && retired.equals(that.retired);
    }

    @Override
    public int hashCode() {
        return Objects.hash(joined, retired);
    }

    private static BitSet only(int partition) {
        BitSet one = new BitSet();
        one.set(partition);
        return one;
    }

    private static BitSet union(BitSet a, BitSet b) {
        BitSet both = (BitSet) a.clone();
        both.or(b);
        return both;
    }
}
