package dev.rookery.internal.execution;

import dev.rookery.StoreFullException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Fails a transaction whose writes add more bytes to a full partition than they remove there. The verdict follows from
 * the invocation and the objects' encodings alone, so all replicas of all destinations reach the same one. For that, no
 * object stays decoded under a guard.
 */
public final class GrowthGuard implements TransactionView {
    /** What an object counts for beyond its bytes. Replaying a log depends on this number, so it must never change. */
    private static final int OBJECT_OVERHEAD_BYTES = 64;

    private final TransactionView view;
    private final Invocation invocation;
    private final BiPredicate<Integer, String> holds;
    /** The new size of each written object, in the order of the writes, which is the same at every destination. */
    private final Map<ObjectId, Long> written = new LinkedHashMap<>();

    private boolean waived;

    private GrowthGuard(TransactionView view, Invocation invocation, BiPredicate<Integer, String> holds) {
        this.view = view;
        this.invocation = invocation;
        this.holds = holds;
    }

    /**
     * Returns the view in which an atomic command must run: the given one, unless the command may grow a full store.
     *
     * @param holds whether a partition holds a key
     */
    public static TransactionView ifNeeded(
            TransactionView view, Invocation invocation, BiPredicate<Integer, String> holds) {
        return invocation.mayGrowFullStore() ? new GrowthGuard(view, invocation, holds) : view;
    }

    /** The outcome of a command that fails unchecked because one of its destinations is full. */
    static Outcome refusal(Invocation invocation) {
        return Outcome.failed(full(Collections.min(invocation.fullPartitions())));
    }

    static boolean isRefusal(Outcome outcome) {
        return outcome.kind() == Outcome.Kind.FAILED
                && Failure.read(outcome.body()).exceptionClass().equals(StoreFullException.class.getName());
    }

    /** Lets the command grow the state. */
    void waive() {
        waived = true;
    }

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        return view.get(key, name);
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        return view.scan(key, range);
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        ObjectId id = new ObjectId(key, name);
        written.put(id, sizeOf(id, encoded));
        view.set(key, name, encoded);
    }

    @Override
    public void emit(Event event) {
        view.emit(event);
    }

    @Override
    public @Nullable LookaheadControl lookahead() {
        return view.lookahead();
    }

    @Override
    public void finish() {
        for (int partition : new TreeSet<>(invocation.fullPartitions())) {
            if (!waived && grows(partition)) {
                throw full(partition);
            }
        }
        view.finish();
    }

    @Override
    public void undo() {
        written.clear();
        view.undo();
    }

    /** Reads no more of the old objects than it must, since they may be at another partition. */
    private boolean grows(int partition) {
        List<Map.Entry<ObjectId, Long>> writes = written.entrySet().stream()
                .filter(write -> holds.test(partition, write.getKey().key()))
                .toList();
        long growth = writes.stream().mapToLong(Map.Entry::getValue).sum();
        for (int i = 0; i < writes.size() && growth > 0; i++) {
            ObjectId id = writes.get(i).getKey();
            growth -= sizeOf(id, view.get(id.key(), id.name()));
        }
        return growth > 0;
    }

    private static long sizeOf(ObjectId id, @Nullable ByteSlice encoded) {
        return encoded == null
                ? 0
                : (long) OBJECT_OVERHEAD_BYTES + id.key().length() + id.name().length() + encoded.length();
    }

    private static StoreFullException full(int partition) {
        return new StoreFullException("The store of partition " + partition + " is full, and the command could grow it."
                + " Delete data, or give its replicas more heap or disk.");
    }
}
