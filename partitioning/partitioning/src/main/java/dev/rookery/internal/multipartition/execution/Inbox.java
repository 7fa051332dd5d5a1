package dev.rookery.internal.multipartition.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.scheduling.Task;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The signals and values that other partitions have sent for one command. Thread-safe. */
public final class Inbox {
    public record Key(int sender, int index) {}

    private static final int SIGNAL = PartitionMessage.MessageId.SIGNAL;
    private static final int SHARE = PartitionMessage.MessageId.SHARE;
    private static final @Nullable ByteSlice[] NO_SHARES = {};

    /** What the command leaves for later commands' shares. */
    public final ComputedObjects computed = new ComputedObjects();

    private final boolean resumesOnSignals;

    /** Bit {@code 2 * sender + index} is set when that signal or share has been put. */
    private final BitSet received = new BitSet();

    /** Most commands have only signals and shares, which need no map. */
    private @Nullable ByteSlice[] sharesBySender = NO_SHARES;

    private Map<Key, ByteSlice> further = Map.of();
    private int signals;
    private int shares;
    private volatile Task.@Nullable Resumer reader;

    /** @param resumesOnSignals whether the command's run waits for signals */
    public Inbox(boolean resumesOnSignals) {
        this.resumesOnSignals = resumesOnSignals;
    }

    /** Stores a value, and returns whether it is the first that is put under that key. */
    public boolean put(Key key, ByteSlice content) {
        boolean resumes;
        synchronized (this) {
            int bit = 2 * key.sender() + key.index();
            if (key.index() > SHARE ? further.containsKey(key) : received.get(bit)) {
                return false;
            }
            // A copy, so that a value that waits does not keep its whole batch in memory.
            ByteSlice kept = content.length() == 0 ? ByteSlice.EMPTY : content.copy();
            if (key.index() > SHARE) {
                further = further.isEmpty() ? new HashMap<>() : further;
                further.put(key, kept);
                resumes = true;
            } else {
                received.set(bit);
                signals += key.index() == SIGNAL ? 1 : 0;
                if (key.index() == SHARE) {
                    addShare(key.sender(), kept);
                }
                resumes = key.index() == SHARE || resumesOnSignals;
            }
        }
        if (resumes) {
            resume();
        }
        return true;
    }

    /** Registers a resumer, which is called for each value that arrives from now on. */
    public void resumeOnArrival(Task.Resumer resumer) {
        reader = resumer;
    }

    public synchronized @Nullable ByteSlice get(Key key) {
        return switch (key.index()) {
            case SIGNAL -> received.get(2 * key.sender()) ? ByteSlice.EMPTY : null;
            case SHARE -> key.sender() < sharesBySender.length ? sharesBySender[key.sender()] : null;
            default -> further.get(key);
        };
    }

    /**
     * How many partitions have sent their {@linkplain PartitionMessage.MessageId#SIGNAL signal}, or their
     * {@linkplain PartitionMessage.MessageId#SHARE share}.
     */
    public synchronized int count(int index) {
        return index == SIGNAL ? signals : shares;
    }

    /** Visits the values that have been put, in the same order on every replica. */
    public synchronized void forEach(BiConsumer<Key, ByteSlice> visitor) {
        Map<Key, ByteSlice> all =
                new TreeMap<>(Comparator.comparingInt(Key::sender).thenComparingInt(Key::index));
        all.putAll(further);
        received.stream().forEach(bit -> all.computeIfAbsent(new Key(bit / 2, bit % 2), this::get));
        all.forEach(visitor);
    }

    private void addShare(int sender, ByteSlice share) {
        if (sender >= sharesBySender.length) {
            sharesBySender = Arrays.copyOf(sharesBySender, Math.max(sender + 1, 2 * sharesBySender.length));
        }
        sharesBySender[sender] = share;
        shares++;
    }

    private void resume() {
        Task.Resumer waiting = reader;
        if (waiting != null) {
            waiting.resume();
        }
    }
}
