package dev.rookery.internal.multipartition.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run's remote reads: its first accesses to objects of another partition that were not prefetched. The owner
 * answers each read with the objects or with an error, so every partition that runs the handler fails in the same way.
 */
public final class RemoteReads {
    private static final int MAX_READS = 10_000;
    private static final int MAX_BYTES_IN_VALUES = 8;

    private final CommandExecutor executor;
    private int count;
    private long bytes;
    private Inbox.@Nullable Key missing;

    public RemoteReads(CommandExecutor executor) {
        this.executor = executor;
    }

    /** The owner's answer for one object. */
    public static ByteSlice answerGet(CommandExecutor executor, TransactionView owner, String key, String name) {
        return answer(executor, out -> {
            ByteSlice encoded = owner.get(key, name);
            out.raw(encoded == null ? ByteSlice.EMPTY : encoded);
        });
    }

    /**
     * The owner's answer for a range: each name, and its object. A handler does not choose how many of a table's rows are
     * fetched at once, so those that do not fit are left for another read. The answer then ends with an empty name.
     */
    public static ByteSlice answerScan(CommandExecutor executor, TransactionView owner, String key, NameRange range) {
        return answer(executor, out -> {
            NavigableMap<String, ByteSlice> found = owner.scan(key, range);
            boolean mayEndEarly = range.from().startsWith(RowNames.MARKER);
            int empty = out.size();
            for (Map.Entry<String, ByteSlice> object :
                    (range.descending() ? found.descendingMap() : found).entrySet()) {
                ByteSlice next = new Encoder()
                        .text(object.getKey())
                        .bytes(object.getValue())
                        .done();
                if (mayEndEarly && out.size() > empty && out.size() + next.length() >= executor.maxValueBytes()) {
                    out.text("");
                    return;
                }
                executor.withinLimit(out.raw(next).done(), "A scan that crosses partitions");
            }
        });
    }

    /**
     * The reverse of {@link #answerScan}.
     *
     * @param read makes one remote read of a range, and {@linkplain #open opens} its answer
     */
    public static NavigableMap<String, ByteSlice> scan(NameRange range, Function<NameRange, Decoder> read) {
        NavigableMap<String, ByteSlice> found = new TreeMap<>();
        for (Decoder answer = read.apply(range); answer.hasMore(); ) {
            String name = answer.text();
            if (!name.isEmpty()) {
                found.put(name, answer.bytes());
            } else if (range.descending()) {
                answer = read.apply(new NameRange(range.from(), found.firstKey(), range.limit() - found.size(), true));
            } else {
                answer = read.apply(
                        new NameRange(found.lastKey() + '\0', range.to(), range.limit() - found.size(), false));
            }
        }
        return found;
    }

    /** The value that this run needed and that has not arrived, or null. */
    public Inbox.@Nullable Key missing() {
        return missing;
    }

    public int count() {
        return count;
    }

    /** Counts one more remote read, and returns the count. Throws if the run is over its limits. */
    public int next() {
        if (++count > MAX_READS || bytes > (long) MAX_BYTES_IN_VALUES * executor.maxValueBytes()) {
            throw new IllegalStateException(
                    "The command reads too many objects of other partitions that its footprint does not name; split it into smaller commands.");
        }
        return count;
    }

    /** Decodes an answer, or unwinds the handler if the answer has not arrived. */
    public Decoder open(String key, Inbox.Key expected, @Nullable ByteSlice answer) {
        if (answer == null) {
            missing = expected;
            throw new RemoteObjectsMissed();
        }
        bytes += answer.length();
        Decoder in = new Decoder(answer);
        if (!in.flag()) {
            throw new IllegalStateException(
                    "The key " + MessageText.quote(key) + " cannot cross partitions. " + in.text());
        }
        return in;
    }

    private static ByteSlice answer(CommandExecutor executor, Consumer<Encoder> content) {
        Encoder out = new Encoder().flag(true);
        try {
            content.accept(out);
            return executor.withinLimit(out.done(), "An object");
        } catch (CodecException | IllegalStateException e) {
            return new Encoder()
                    .flag(false)
                    .text(MessageText.truncate(String.valueOf(e.getMessage()), 500))
                    .done();
        }
    }
}
