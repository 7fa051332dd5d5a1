package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SizeLimits;
import dev.rookery.scheduling.Footprint;
import java.util.function.Function;

/**
 * A command that waits for its time. It is an object under its key, so it is undone, saved and digested like any other.
 * Its name starts with a character that users' names cannot, and sorts after them. Nobody changes it once it is stored.
 */
@WireName("rookery.Timer")
public final class Timer extends PRObject {
    /** The type of the command that a leader logs when a timer is due. Running it twice, or too early, does nothing. */
    public static final String FIRE = "rookery.Fire";

    static final String PREFIX = "\uFFFF";

    public long dueMillis;
    int widenings;
    private String type = "";
    private byte[] body = {};

    Timer() {}

    Timer(long dueMillis, int widenings, Envelope command) {
        this.dueMillis = dueMillis;
        this.widenings = widenings;
        this.type = command.type();
        this.body = command.body().toArray();
    }

    /** The command that fires this timer, which is stored at that place. */
    public Envelope fire(String key, String name) {
        return new Envelope(
                FIRE,
                command().footprint().and(Footprint.writesObject(key, name)),
                new Encoder().text(key).text(name).done());
    }

    Envelope command() {
        return Envelope.read(type, ByteSlice.of(body));
    }

    /** The same, with its command as this version of the service encodes it. */
    Timer recoded(CommandExecutor executor) {
        Envelope command = command();
        return new Timer(dueMillis, widenings, new Envelope(type, command.footprint(), executor.recode(command)));
    }

    /** Runs a {@link #FIRE} command. The timer is gone afterwards, also if its command fails. */
    static Outcome run(
            CommandExecutor executor, Invocation fire, TransactionView view, Function<Invocation, Outcome> runner) {
        Decoder in = new Decoder(fire.envelope().payload());
        String key = in.text();
        String name = in.text();
        PRObject stored;
        try {
            stored = view.get(key, name);
        } catch (RuntimeException e) {
            return Outcome.failed(e);
        }
        if (!(stored instanceof Timer timer)
                || timer.dueMillis > fire.nowMillis()
                || !timer.fire(key, name).equals(fire.envelope())) {
            return Outcome.NOTHING;
        }
        Envelope command = timer.command();
        // First, since the command may set the same timer again.
        view.set(key, name, null);
        Outcome outcome = runner.apply(new Invocation(command, fire.nowMillis(), fire.seed(), Invocation.NOBODY));
        if (outcome.kind() != Outcome.Kind.DONE) {
            Envelope wider = outcome.kind() == Outcome.Kind.NEEDS ? command.widen(outcome.needed()) : null;
            boolean again = wider != null
                    && timer.widenings < SizeLimits.MAX_WIDENINGS
                    && executor.limits().refusal(wider.body().length()) == null;
            view.set(key, name, wider != null && again ? new Timer(timer.dueMillis, timer.widenings + 1, wider) : null);
            return again ? Outcome.NOTHING : outcome;
        }
        return Outcome.NOTHING;
    }
}
