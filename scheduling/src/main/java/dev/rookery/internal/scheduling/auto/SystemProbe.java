package dev.rookery.internal.scheduling.auto;

import java.util.function.BooleanSupplier;

/**
 * The clock, processor count and thread states that {@link AutoScheduling} reads. They affect speed, and never an
 * outcome. Any thread may call.
 */
public interface SystemProbe {
    int processors();

    /** A monotonic clock. */
    long nanos();

    /**
     * Returns a check, for other threads to run, of whether the calling thread is blocked and so needs no processor.
     */
    BooleanSupplier watchCaller();
}
