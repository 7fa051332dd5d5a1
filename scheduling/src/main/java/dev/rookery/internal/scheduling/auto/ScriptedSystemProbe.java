package dev.rookery.internal.scheduling.auto;

import java.util.function.BooleanSupplier;

/**
 * A fake clock and thread state by which tasks seem cheap, costly and blocking in turn, whatever they do, so that a
 * short simulated run reaches every mode of {@link AutoScheduling}. Each reading advances the clock. Not thread-safe.
 */
public final class ScriptedSystemProbe implements SystemProbe {
    /** Limits so low that a few tasks change the policy's decision. */
    public static final InlinePolicy.Limits LIMITS = new InlinePolicy.Limits(2, 2, 1_000, 2_000, 200, 20, 20, 200);

    private static final int READINGS_PER_PHASE = 13;
    private static final long[] NANOS_PER_READING = {5, 1_500, 300, 5, 60, 1_500, 5};

    private long readings;
    private long nanos;

    @Override
    public int processors() {
        return 2;
    }

    @Override
    public long nanos() {
        readings++;
        nanos += NANOS_PER_READING[(int) (phase() % NANOS_PER_READING.length)];
        return nanos;
    }

    @Override
    public BooleanSupplier watchCaller() {
        return () -> phase() % 3 == 0;
    }

    private long phase() {
        return readings / READINGS_PER_PHASE;
    }
}
