package dev.rookery.internal.wire;

import java.util.BitSet;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which partitions a cluster has. A number is used once, so both sets only grow, and news can be merged in any order. Immutable. */
public final class Layout {
    private final BitSet joined;
    private final BitSet retired;
    private final BitSet members;

    private Layout(BitSet joined, BitSet retired) {
        this.joined = joined;
        this.retired = retired;
        this.members = (BitSet) joined.clone();
        members.andNot(retired);
    }

    public static Layout initial(int partitions) {
        BitSet joined = new BitSet();
        joined.set(0, partitions);
        return new Layout(joined, new BitSet());
    }

    public static Layout read(Decoder in) {
        Layout layout = new Layout(
                BitSet.valueOf(in.bytes().toArray()), BitSet.valueOf(in.bytes().toArray()));
        if (layout.members.isEmpty()
                || Math.max(layout.joined.length(), layout.retired.length()) > Limits.MAX_PARTITIONS) {
            throw new MalformedException("a cluster cannot have those partitions");
        }
        return layout;
    }

    public void write(Encoder out) {
        out.bytes(Bytes.of(joined.toByteArray())).bytes(Bytes.of(retired.toByteArray()));
    }

    /** A copy. */
    public BitSet members() {
        return (BitSet) members.clone();
    }

    public IntStream stream() {
        return members.stream();
    }

    public int size() {
        return members.cardinality();
    }

    /** The member with the lowest number. It coordinates the steps. */
    public int first() {
        return members.nextSetBit(0);
    }

    public boolean has(int partition) {
        return partition >= 0 && members.get(partition);
    }

    public boolean isRetired(int partition) {
        return partition >= 0 && retired.get(partition);
    }

    /** Whether it has never been a member. */
    public boolean isNew(int partition) {
        return partition >= 0 && !joined.get(partition);
    }

    public Layout with(int partition) {
        return new Layout(union(joined, only(partition)), retired);
    }

    public Layout without(int partition) {
        return new Layout(joined, union(retired, only(partition)));
    }

    public Layout merge(Layout other) {
        return new Layout(union(joined, other.joined), union(retired, other.retired));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Layout that && joined.equals(that.joined) && retired.equals(that.retired);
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
