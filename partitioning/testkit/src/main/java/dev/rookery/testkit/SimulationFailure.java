package dev.rookery.testkit;

import org.jspecify.annotations.Nullable;

/** A simulated run broke a promise, through a fault of the service or of the library. Its seed replays it exactly. */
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
