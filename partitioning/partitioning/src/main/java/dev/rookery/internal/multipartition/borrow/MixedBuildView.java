package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.LookaheadControl;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * The view of one run of a {@link MixedBuildBorrowTask}. It stops the run at a read that must wait for the end of the
 * release. It does not pass {@link #finish} on, since the task checks the size of the writes.
 */
final class MixedBuildView implements TransactionView {
    /** Says why the borrower's build cannot read a lender's object, or returns null. */
    interface ReadCheck {
        @Nullable
        String whyUnreadable(String key, String name, ByteSlice object);
    }

    private final BorrowView view;
    private final SmallKeyObjects inlinedKeys;
    private final ReadCheck check;
    private final int maxRequests;
    private @Nullable String whyStopped;

    MixedBuildView(BorrowView view, SmallKeyObjects inlinedKeys, ReadCheck check, int maxRequests) {
        this.view = view;
        this.inlinedKeys = inlinedKeys;
        this.check = check;
        this.maxRequests = maxRequests;
    }

    @Nullable
    String whyStopped() {
        return whyStopped;
    }

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        ByteSlice sent = inlinedKeys.get(key, name);
        ByteSlice object = sent == null ? view.get(key, name) : sent.length() == 0 ? null : sent;
        if (object != null) {
            requireReadable(key, name, object);
        }
        requireFewRequests();
        return object;
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        NavigableMap<String, ByteSlice> sent = inlinedKeys.scan(key, range);
        NavigableMap<String, ByteSlice> objects = sent == null ? view.scan(key, range) : sent;
        objects.forEach((name, object) -> requireReadable(key, name, object));
        requireFewRequests();
        return objects;
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        view.set(key, name, encoded);
    }

    @Override
    public void emit(Event event) {
        view.emit(event);
    }

    @Override
    public boolean isLocal(String key) {
        return view.isLocal(key);
    }

    @Override
    public @Nullable LookaheadControl lookahead() {
        return view.lookahead();
    }

    @Override
    public void undo() {
        view.undo();
    }

    private void requireReadable(String key, String name, ByteSlice object) {
        String why = view.isLocal(key) ? null : check.whyUnreadable(key, name, object);
        if (why != null) {
            throw stop("its build cannot read an object of another partition: " + why);
        }
    }

    private void requireFewRequests() {
        if (view.requestCount() > maxRequests) {
            throw stop(MixedBuildBorrowTask.READS_TOO_MUCH);
        }
    }

    private RuntimeException stop(String why) {
        whyStopped = why;
        return new IllegalStateException(why);
    }
}
