package dev.rookery.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.scheduling.Footprint;
import org.junit.jupiter.api.Test;

/** A timer whose command needs another key at each firing. */
class TimerFiringTest {
    private static final int MAX_FIRINGS = 20;

    private final ObjectStore store = new ObjectStore();

    @Test
    void theFirstReleasesFiringsStillDropItAtTheNinthMiss() {
        assertThat(firingsUntilGone(false)).isEqualTo(9);
    }

    @Test
    void exclusiveFiringsKeepIt() {
        assertThat(firingsUntilGone(true)).isEqualTo(MAX_FIRINGS);
    }

    private int firingsUntilGone(boolean mayBeExclusive) {
        LocalView setter = new LocalView(store);
        setter.set(
                "key", Timer.PREFIX, new Timer(0, 0, new Envelope("Take", Footprint.of(), ByteSlice.EMPTY)).encode());
        setter.commit();
        int firings = 0;
        for (; firings < MAX_FIRINGS && stored() != null; firings++) {
            Envelope fire = stored().fire("key", Timer.PREFIX);
            Outcome miss = Outcome.needs(Footprint.writes("owner" + firings));
            LocalView view = new LocalView(store);
            TimerFiring.run(
                    new SizeLimits(1 << 20),
                    new Invocation(mayBeExclusive ? fire : fire.withExclusive(false), 0, 0, Invocation.NO_CALLER),
                    view,
                    command -> miss);
            view.commit();
        }
        return firings;
    }

    private Timer stored() {
        return Timer.decode(Timer.PREFIX, store.reader().get("key", Timer.PREFIX));
    }
}
