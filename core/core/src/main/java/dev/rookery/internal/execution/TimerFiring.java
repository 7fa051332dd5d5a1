package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.Timer;
import java.util.function.Function;

/** Runs the system command that fires a {@link Timer}. */
final class TimerFiring {
    private static final long FULL_RETRY_MILLIS = 5000;

    private TimerFiring() {}

    /**
     * Removes the timer even if its command fails. If the command needs more keys, the timer is set again with the
     * wider footprint. If it would grow a full store, the timer is set again for later.
     */
    static Outcome run(SizeLimits limits, Invocation fire, TransactionView view, Function<Invocation, Outcome> runner) {
        Decoder in = new Decoder(fire.envelope().payload());
        String key = in.text();
        String name = in.text();
        Timer timer;
        try {
            timer = Timer.decode(name, view.get(key, name));
        } catch (RuntimeException e) {
            return Outcome.failed(e);
        }
        // The log alone says whether a firing is exclusive. None was in the first release.
        boolean isExclusive = fire.envelope().isExclusive();
        if (timer == null
                || timer.dueMillis > fire.nowMillis()
                || !timer.fire(key, name).withExclusive(isExclusive).equals(fire.envelope())) {
            return Outcome.NOTHING;
        }
        Envelope command = timer.command();
        // Remove the timer first, since the command may set the same timer again.
        view.set(key, name, null);
        Outcome outcome = runner.apply(new Invocation(command, fire.nowMillis(), fire.seed(), Invocation.NO_CALLER));
        if (fire.mayGrowFullStore() && GrowthGuard.isRefusal(outcome)) {
            // A timer that stayed due would be fired again at once, and hold up the timers that make room.
            view.set(key, name, new Timer(fire.nowMillis() + FULL_RETRY_MILLIS, timer.widenings, command).encode());
            return Outcome.NOTHING;
        }
        if (outcome.kind() != Outcome.Kind.DONE) {
            Envelope wider = outcome.kind() == Outcome.Kind.NEEDS ? command.widen(outcome.needed()) : null;
            boolean again = wider != null
                    && (isExclusive || timer.widenings < Timer.MAX_SHARED_WIDENINGS)
                    && limits.refusal(wider.body().length()) == null;
            view.set(
                    key,
                    name,
                    wider != null && again ? new Timer(timer.dueMillis, timer.widenings + 1, wider).encode() : null);
            return again ? Outcome.NOTHING : outcome;
        }
        return Outcome.NOTHING;
    }
}
