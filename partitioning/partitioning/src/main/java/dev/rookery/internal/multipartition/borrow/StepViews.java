package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.LookaheadControl;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The views of an independent command's steps in one run at a borrower. A step's writes reach the run's view only if
 * the step succeeds. Steps have different keys, so none needs to read what another has written.
 */
final class StepViews implements Supplier<TransactionView> {
    private final TransactionView whole;
    private @Nullable RuntimeException failedRead;

    StepViews(TransactionView whole) {
        this.whole = whole;
    }

    /**
     * Whether a step has lacked a lender's object, which has not arrived or cannot be sent. The step would not have
     * failed for that at its own partition, so the run does not count.
     */
    boolean hasFailedRead() {
        return failedRead != null;
    }

    @Override
    public TransactionView get() {
        return new StepView();
    }

    /** Reads nothing after a failure, because requests are numbered, and the next run must repeat this one's. */
    private <T extends @Nullable Object> T read(Supplier<T> reader) {
        if (failedRead != null) {
            throw failedRead;
        }
        try {
            return reader.get();
        } catch (RuntimeException e) {
            failedRead = e;
            throw e;
        }
    }

    private final class StepView implements TransactionView {
        private final List<Runnable> changes = new ArrayList<>();

        @Override
        public @Nullable ByteSlice get(String key, String name) {
            return StepViews.this.<@Nullable ByteSlice>read(() -> whole.get(key, name));
        }

        @Override
        public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
            return read(() -> whole.scan(key, range));
        }

        @Override
        public void set(String key, String name, @Nullable ByteSlice encoded) {
            changes.add(() -> whole.set(key, name, encoded));
        }

        @Override
        public void emit(Event event) {
            changes.add(() -> whole.emit(event));
        }

        @Override
        public boolean isLocal(String key) {
            return whole.isLocal(key);
        }

        @Override
        public @Nullable LookaheadControl lookahead() {
            return whole.lookahead();
        }

        @Override
        public void finish() {
            changes.forEach(Runnable::run);
        }

        @Override
        public void undo() {
            changes.clear();
        }
    }
}
