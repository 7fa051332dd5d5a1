package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.dispatch.HandlerRunner;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.NotCachedError;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Task;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task of another build. It replays the task's logged {@link Effects}. If the log has none, it runs this
 * replica's own code, whose results count only once the logged digests confirm them.
 */
final class StandbyRunner implements HandlerRunner {
    private static final Outcome NOT_RUN = Outcome.refused("The replica's build could not run the command.");

    private final Invocation invocation;
    private final boolean wasRecorded;
    private final Consumer<String> cannotConfirm;
    private volatile boolean awaitsEffects;

    /** Written before {@link #awaitsEffects} is cleared. */
    private @Nullable Effects effects;

    /** @param wasRecorded whether the task's build records its effects, so that the task waits for them */
    StandbyRunner(Invocation invocation, boolean wasRecorded, Consumer<String> cannotConfirm) {
        this.invocation = invocation;
        this.wasRecorded = wasRecorded;
        this.awaitsEffects = wasRecorded;
        this.cannotConfirm = cannotConfirm;
    }

    /** Ends the wait, with null if the effects will not come. For the event loop only. */
    void supply(@Nullable Effects logged) {
        effects = logged;
        awaitsEffects = false;
    }

    @Override
    public boolean awaitsEffects() {
        return awaitsEffects;
    }

    @Override
    public boolean mayRun(Task.Resumer resumer) {
        return !awaitsEffects;
    }

    @Override
    public Outcome run(
            Supplier<TransactionView> views, boolean readsRemotely, Function<Supplier<TransactionView>, Outcome> code) {
        if (effects == null) {
            return runOwnCode(views, code);
        }
        TransactionView view = views.get();
        try {
            EffectRecorder.replay(new Decoder(effects.calls()), view);
            return effects.outcome();

        } catch (RuntimeException e) {
            // A footprint of everything has no logged slots, so this build's oracle may throw for a written key.
            failed(e);
            view.undo();
            return NOT_RUN;
        }
    }

    @Override
    public @Nullable ByteSlice call(long id, Supplier<@Nullable ByteSlice> code) {
        if (effects != null) {
            return effects.results().get(id);
        }
        try {
            ByteSlice result = code.get();
            if (result != null) {
                giveUp("sends or receives a diff, which no digest covers");
            }
            return result;
        } catch (RuntimeException | Error e) {
            failed(e);
            return null;
        }
    }

    @Override
    public ByteSlice lookahead(long id, ByteSlice own) {
        return effects == null ? own : effects.results().getOrDefault(id, own);
    }

    private Outcome runOwnCode(Supplier<TransactionView> views, Function<Supplier<TransactionView>, Outcome> code) {
        List<TransactionView> used = new ArrayList<>(1);
        try {
            Outcome outcome = code.apply(() -> {
                // A recorded run changes nothing in place, so its digest covers all its writes.
                TransactionView view = wasRecorded ? new EffectRecorder(views.get(), false) : views.get();
                used.add(view);
                return view;
            });
            if (used.stream()
                    .map(TransactionView::inPlace)
                    .anyMatch(changes -> changes != null && changes.hasChanges())) {
                giveUp("changes an object that has its own prepareUndo(), which no digest covers");
            }
            return outcome;
        } catch (Error e) {
            failed(e);
            // The task ends all the same, so that later commands do not pile up until the repair.
            used.forEach(TransactionView::undo);
            return NOT_RUN;
        }
    }

    /** Rethrows what the store has thrown, which says nothing about the build. */
    private void failed(Throwable thrown) {
        if (thrown instanceof NotCachedError miss) {
            throw miss;
        } else if (thrown instanceof ReplicaFatalError fatal && fatal.getCause() instanceof UncheckedIOException) {
            throw fatal;
        }
        Throwable cause = thrown.getMessage() == null && thrown.getCause() != null ? thrown.getCause() : thrown;
        giveUp("fails with this build: "
                + MessageText.truncate(
                        cause instanceof ReplicaFatalError ? String.valueOf(cause.getMessage()) : cause.toString(),
                        400));
    }

    private void giveUp(String why) {
        cannotConfirm.accept("The command " + invocation.describe() + ", which another build has run, " + why
                + (why.endsWith(".") ? "" : "."));
    }
}
