package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.dispatch.HandlerRunner;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.scheduling.Task;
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

    private final long sequenceNumber;
    private final ByteBudget budget;

    /** Guarded by this, since a follower can read a command's effects in the log before its own run has ended. */
    private boolean isDiscarded;

    /** @param budget bounds the recorded effects that are not in the log yet */
    RecordingRunner(long sequenceNumber, ByteBudget budget) {
        this.sequenceNumber = sequenceNumber;
        this.budget = budget;
    }

    @Override
    public boolean mayRun(Task.Resumer resumer) {
        return budget.admits(sequenceNumber, resumer);
    }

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
        charge(last);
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

    @Override
    public ByteSlice lookahead(long id, ByteSlice own) {
        results.put(id, own);
        return own;
    }

    /** Call after the task's last run. */
    ByteSlice takeEffects() {
        ByteSlice encoded = last.encode();
        last = new Effects(Outcome.NOTHING, results, ByteSlice.EMPTY);
        return encoded;
    }

    /** Says that the log has the effects, or needs them no more. */
    synchronized void discard() {
        isDiscarded = true;
        budget.release(sequenceNumber);
    }

    private synchronized void charge(Effects effects) {
        budget.release(sequenceNumber);
        for (ByteSlice part : List.of(effects.calls(), effects.outcome().body())) {
            if (!isDiscarded && budget.isLarge(part)) {
                budget.charge(sequenceNumber, part);
            }
        }
    }
}
