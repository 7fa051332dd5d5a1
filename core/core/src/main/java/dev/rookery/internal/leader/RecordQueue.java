package dev.rookery.internal.leader;

import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.transport.Link;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Records that wait for the {@link Batcher}. A full queue pauses the connections that add to it. */
final class RecordQueue {
    private static final int FULL_BYTES = 4 * SizeLimits.BATCH_TARGET_BYTES;

    private final Queue<LogRecord> records = new ArrayDeque<>();
    private final Set<Link> paused = new LinkedHashSet<>();
    private final Runnable onDue;
    private final Consumer<LogRecord> onDeferred;
    private long bytes;
    private int commandCount;
    private boolean due;

    /** @param onDeferred hears of each record that may wait for others */
    RecordQueue(Runnable onDue, Consumer<LogRecord> onDeferred) {
        this.onDue = onDue;
        this.onDeferred = onDeferred;
    }

    static int commandsIn(LogRecord record) {
        if (record instanceof LogRecord.Submit submit) {
            return submit.requests().count();
        }
        return record instanceof LogRecord.Fire || record instanceof LogRecord.Rerun ? 1 : 0;
    }

    void add(LogRecord record, @Nullable Link source) {
        add(record, source, true);
    }

    void add(LogRecord record, @Nullable Link source, boolean atOnce) {
        append(record);
        if (bytes > FULL_BYTES && source != null && paused.add(source)) {
            source.pause(true);
        }
        if (atOnce || bytes >= SizeLimits.BATCH_TARGET_BYTES) {
            markDue();
        } else {
            onDeferred.accept(record);
        }
    }

    /** Adds a record, and asks for no batch. */
    void append(LogRecord record) {
        records.add(record);
        bytes += record.size();
        commandCount += commandsIn(record);
    }

    void markDue() {
        due = !records.isEmpty();
        if (due) {
            onDue.run();
        }
    }

    /** Whether the records must be proposed without waiting for more. */
    boolean isDue() {
        return due;
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    int commandCount() {
        return commandCount;
    }

    LogRecord take() {
        LogRecord record = records.remove();
        bytes -= record.size();
        commandCount -= commandsIn(record);
        due &= !records.isEmpty();

        if (bytes <= FULL_BYTES / 2 && !paused.isEmpty()) {
            paused.forEach(link -> link.pause(false));
            paused.clear();
        }
        return record;
    }
}
