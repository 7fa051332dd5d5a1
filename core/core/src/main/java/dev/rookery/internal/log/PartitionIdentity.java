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
 * The id of a partition's log, and the ids that it has recorded for the other partitions. This state is a function of
 * the log.
 *
 * <p>Replicas that all start without data cannot tell a first start from lost disks. So a new log draws an id, and
 * serves nothing until every other partition has {@linkplain PartitionRegistrar logged that id}. Each partition keeps
 * the first id that it hears from another, so a log that replaces a lost log is never confirmed.
 */
public final class PartitionIdentity {
    public static final long NONE = 0;

    private final AddressBook book;
    private final boolean isOracle;
    private long id = NONE;
    private boolean confirmed;
    private boolean upgraded;

    /** The partitions that have logged this partition's id, and the partitions that have rejected it. */
    private final BitSet knownBy = new BitSet();

    private final BitSet rejectedBy = new BitSet();
    private final Map<Integer, Long> others = new TreeMap<>();

    public PartitionIdentity(AddressBook book, boolean isOracle) {
        this.isOracle = isOracle;
        this.book = book;
    }

    /** Returns this partition's id, which is {@link #NONE} until the log has had a leader. */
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

    /** Returns another partition's id, or {@link #NONE} if that partition has not introduced itself. */
    public long idOf(int partition) {
        return others.getOrDefault(partition, NONE);
    }

    /** Returns an error message if another partition remembers an earlier log of this partition, or else "". */
    public String refusal() {
        return rejectedBy.isEmpty()
                ? ""
                : "The partition has started without its data: partition " + rejectedBy.nextSetBit(0)
                        + " remembers an earlier log of it. Stop its nodes, put their data directories back in place of"
                        + " the new ones, and start them; if the data is lost for good, see \"rookery recover\".";
    }

    /**
     * Applies a leader's first record. The first leader's instance becomes the partition's id.
     *
     * @param waitsToBeAdded whether the partition is not a member yet. Until it is, the other partitions keep the last
     *     id that they hear, so each new leader introduces the partition again.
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

    /** Confirms a partition whose log or snapshot has format 1: it has served before partitions had ids. */
    public void confirmAsUpgraded() {
        confirmed = true;
        upgraded = true;
    }

    /** Whether the cluster ran before partitions had ids, so that none of its initial partitions can be new. */
    public boolean isUpgraded() {
        return upgraded;
    }

    public void read(LogRecord.Introduction introduction) {
        if (introduction.replaces() || idOf(introduction.partition()) == NONE) {
            remember(introduction.partition(), introduction.identity());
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

    private void remember(int partition, long logId) {
        others.put(partition, logId);
        book.expectIdentity(partition, logId);
    }
}
