package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.LookaheadControl;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes a transaction's calls on to its view, and keeps them for {@link #replay}. No object stays decoded under it. */
final class EffectRecorder implements TransactionView {
    private static final int SET = 0;
    private static final int REMOVE = 1;
    private static final int EMIT = 2;
    private static final int GET = 3;
    private static final int SCAN = 4;
    private static final int FINISH = 5;
    private static final int UNDO = 6;

    private record Call(boolean changes, Consumer<Encoder> writer) {}

    private final TransactionView view;
    private final boolean keepsReads;
    private final List<Call> calls = new ArrayList<>();

    /** @param keepsReads for a multi-partition command, whose reads make the messages that every replica must keep */
    EffectRecorder(TransactionView view, boolean keepsReads) {
        this.view = view;
        this.keepsReads = keepsReads;
    }

    /**
     * Makes the calls that {@link #write} has encoded. A call that throws has failed the recorded transaction too, or
     * lacks another partition's value, in which case the task undoes the view and replays it later.
     */
    static void replay(Decoder in, TransactionView view) {
        boolean failed = false;
        while (in.hasMore()) {
            int kind = in.upTo(UNDO);
            switch (kind) {
                case SET -> view.set(in.text(), in.text(), in.bytes().copy());
                case REMOVE -> view.set(in.text(), in.text(), null);
                case EMIT -> view.emit(new Event(in.text(), in.bytes().copy()));
                case UNDO -> view.undo();
                default -> {
                    Runnable call = mayFail(kind, in, view);
                    failed = failed || fails(call);
                }
            }
        }
    }

    void write(Encoder out) {
        calls.forEach(call -> call.writer().accept(out));
    }

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        keepRead(out -> out.number(GET).text(key).text(name));
        return view.get(key, name);
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        keepRead(out -> range.write(out.number(SCAN).text(key)));
        return view.scan(key, range);
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        view.set(key, name, encoded);
        calls.add(new Call(true, out -> {
            out.number(encoded == null ? REMOVE : SET).text(key).text(name);
            if (encoded != null) {
                out.bytes(encoded);
            }
        }));
    }

    @Override
    public void emit(Event event) {
        view.emit(event);
        calls.add(new Call(true, out -> out.number(EMIT).text(event.key()).bytes(event.encoded())));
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
    public void finish() {
        keepRead(out -> out.number(FINISH));
        view.finish();
    }

    @Override
    public void undo() {
        calls.removeIf(Call::changes);
        keepRead(out -> out.number(UNDO));
        view.undo();
    }

    private void keepRead(Consumer<Encoder> writer) {
        if (keepsReads) {
            calls.add(new Call(false, writer));
        }
    }

    private static Runnable mayFail(int kind, Decoder in, TransactionView view) {
        if (kind == FINISH) {
            return view::finish;
        }
        String key = in.text();
        if (kind == GET) {
            String name = in.text();
            return () -> view.get(key, name);
        }
        NameRange range = NameRange.read(in);
        return () -> view.scan(key, range);
    }

    private static boolean fails(Runnable call) {
        try {
            call.run();
            return false;
        } catch (RuntimeException e) {
            return true;
        }
    }
}
