package dev.rookery.benchmarks.crosspartition;

import dev.rookery.Command;
import java.util.random.RandomGenerator;

/** A source of commands for {@link CounterService}. */
interface CounterWorkload {
    Command<?> draw(RandomGenerator random, int partitions, int keysPerPartition);

    /** How many counters each command raises. */
    int keysPerCommand();
}
