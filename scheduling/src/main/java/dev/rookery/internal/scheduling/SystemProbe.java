package dev.rookery.internal.scheduling;

import dev.rookery.internal.scheduling.auto.AutoScheduling;
import java.util.function.BooleanSupplier;

/** All that {@link AutoScheduling} knows of the machine. It decides speed, and never an outcome. For any thread. */
public interface SystemProbe {
    int processors();

    /** A monotonic clock. */
    long nanos();

    /** Gives a test, for other threads, of whether the calling thread is waiting and so needs no processor. */
    BooleanSupplier watchCaller();
}
