package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.dispatch.HandlerRunner;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the service's code at a replica of the task's build, and records the {@link Effects} for the standbys. */
final class RecordingRunner implements HandlerRunner {

    private final Map<Long, ByteSlice> results = new TreeMap<>();
    private Effects last = new Effects(Outcome.NOTHING, results, ByteSlice.EMPTY);

    @Override
    public Outcome run(
            Supplier<TransactionView> views, boolean readsRemotely, Function<Supplier<TransactionView>, Outcome> code) {
        List<EffectRecorder> recorders = new ArrayList<>(1);
        Outcome outcome = code.apply(() -> {
            EffectRecorder recorder = new EffectRecorder(views.get(), readsRemotely);
            recorders.add(recorder);
            return recorder;
        });
        // Only steps have several views. They are local and have different keys, so a replay needs only one.
        Encoder calls = new Encoder();
        recorders.forEach(recorder -> recorder.write(calls));
        last = new Effects(outcome, results, calls.done());
        return outcome;
    }

    @Override
    public @Nullable ByteSlice call(long id, Supplier<@Nullable ByteSlice> code) {
        ByteSlice result = code.get();
        if (result != null) {
            results.put(id, result);
        }
        return result;
    }

    /** Call after the task's last run. */
    ByteSlice effects() {
        return last.encode();
    }
}
