package dev.rookery.internal.log;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.leader.PartitionRegistrar;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;

/**
 * The identity of a partition's log, and what it knows of the other partitions' identities. It is a function of the log.
 *
 * <p>Replicas that all start without data cannot tell a first start from a lost disk. So a new log draws an id, and serves nothing
 * until every other partition has {@linkplain PartitionRegistrar logged that id}. Each keeps the first that it hears, so a log that takes the
 * place of a lost one is never confirmed.
 */
public final class PartitionIdentity {
    public static final long NONE = 0;

    private final AddressBook book;
    private final boolean isOracle;
    private long id = NONE;
    private boolean confirmed;
    private boolean upgraded;

    /** The partitions that have logged this one's id, and those that have answered with another. */
    private final BitSet knownBy = new BitSet();

    private final BitSet rejectedBy = new BitSet();
    private final Map<Integer, Long> others = new TreeMap<>();

    public PartitionIdentity(AddressBook book, boolean isOracle) {
        this.isOracle = isOracle;
        this.book = book;
    }

    /** {@link #NONE} until the log has had a leader. */
    public long id() {
        return id;
    }

    /** The id that callers expect of this partition. The location oracle has none, since it can start again empty. */
    public long publishedId() {
        return isOracle ? NONE : id;
    }

    /** Whether the partition may serve. */
    public boolean isConfirmed() {
        return confirmed;
    }

    public boolean isKnownBy(int partition) {
        return knownBy.get(partition);
    }

    public boolean isRejectedBy(int partition) {
        return rejectedBy.get(partition);
    }

    /** {@link #NONE} if that partition has not introduced itself. */
    public long idOf(int partition) {
        return others.getOrDefault(partition, NONE);
    }

    /** That another partition remembers a predecessor of this log; or else empty. */
    public String refusal() {
        return rejectedBy.isEmpty()
                ? ""
                : "The partition has started without its data: partition " + rejectedBy.nextSetBit(0)
                        + " remembers an earlier log of it. Stop its nodes, put their data directories back in place of"
                        + " the new ones, and start them; if the data is lost for good, see \"rookery recover\".";
    }

    /**
     * The first leader's instance becomes the id.
     *
     * @param waitsToBeAdded whether the partition is no member yet. The others then keep the last id that they hear, so each leader tells them again.
     */
    public void lead(long instance, boolean waitsToBeAdded) {
        id = id == NONE ? instance : id;
        if (waitsToBeAdded) {
            knownBy.clear();
        }
    }

    public void confirm() {
        confirmed = true;
    }

    /** For a log or a snapshot of format 1, which has served before there were ids. */
    public void confirmAsUpgraded() {
        confirmed = true;
        upgraded = true;
    }

    /** Whether the cluster was running before there were ids, so that none of its first partitions can be new. */
    public boolean isUpgraded() {
        return upgraded;
    }

    public void read(LogRecord.Introduction introduction) {
        if (introduction.replaces() || idOf(introduction.partition()) == NONE) {
            remember(introduction.partition(), introduction.founding());
        }
    }

    public void read(LogRecord.IntroductionAnswer answer) {
        knownBy.set(answer.partition(), answer.accepted());
        rejectedBy.set(answer.partition(), !answer.accepted());
    }

    public void save(Encoder out) {
        out.number(id)
                .flag(confirmed)
                .flag(upgraded)
                .bytes(ByteSlice.of(knownBy.toByteArray()))
                .bytes(ByteSlice.of(rejectedBy.toByteArray()))
                .list(
                        others.entrySet(),
                        (other, to) -> to.number(other.getKey()).number(other.getValue()));
    }

    public void load(Decoder in) {
        id = in.number();
        confirmed = in.flag();
        upgraded = in.flag();
        knownBy.or(BitSet.valueOf(in.bytes().toArray()));
        rejectedBy.or(BitSet.valueOf(in.bytes().toArray()));
        for (int left = in.upTo(SizeLimits.MAX_PARTITIONS); left > 0; left--) {
            remember(in.upTo(SizeLimits.MAX_PARTITIONS), in.number());
        }
    }

    private void remember(int partition, long founding) {
        others.put(partition, founding);
        book.expectFounding(partition, founding);
    }
}
