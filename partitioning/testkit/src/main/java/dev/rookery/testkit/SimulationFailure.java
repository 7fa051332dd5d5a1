package dev.rookery.testkit;

import org.jspecify.annotations.Nullable;

/** A simulated run failed a check, because of a bug in the service or in the library. Its seed replays it exactly. */
public final class SimulationFailure extends AssertionError {
    private final long seed;

    SimulationFailure(long seed, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.seed = seed;
    }

    public long seed() {
        return seed;
    }
}
