package dev.rookery.internal.scheduling.sequential;

import dev.rookery.internal.scheduling.early.EarlyScheduling;

/**
 * The {@code sequential} scheduler: one worker runs every task in the order submitted, as in classic state machine
 * replication. That is early scheduling with one request class and one worker, so this class shares that code.
 */
public final class SequentialScheduling extends EarlyScheduling {
    private static final int[] ONLY_WORKER = {0};

    public SequentialScheduling(int capacity) {
        super(1, capacity, task -> ONLY_WORKER);
    }
}
