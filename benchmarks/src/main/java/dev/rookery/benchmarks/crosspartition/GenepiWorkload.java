package dev.rookery.benchmarks.crosspartition;

import dev.rookery.Command;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Genepi's workload: each command updates ten keys, drawn evenly. Single-partition commands are the same in every mix.
 *
 * @param percent the share of multi-partition commands
 * @param span the partitions of each of those, which have equal shares of its keys
 */
record GenepiWorkload(boolean independent, int percent, int span) implements CounterWorkload {
    static final int KEYS = 10;

    @Override
    public int keysPerCommand() {
        return KEYS;
    }

    @Override
    public Command<?> draw(RandomGenerator random, int partitions, int keysPerPartition) {
        int involved = random.nextInt(100) < percent ? span : 1;
        List<String> keys = new ArrayList<>(KEYS);
        for (int partition : distinct(random, involved, partitions)) {
            for (int number : distinct(random, KEYS / involved, keysPerPartition)) {
                keys.add(Testbed.key(partition, number));
            }
        }
        return independent && involved > 1 ? new CounterService.Increment(keys) : new CounterService.Update(keys);
    }

    static boolean crosses(Command<?> command) {
        Footprint footprint = command.footprint();
        for (int i = 1; i < footprint.keyCount(); i++) {
            if (Testbed.ORACLE.slot(footprint.key(i)) != Testbed.ORACLE.slot(footprint.key(0))) {
                return true;
            }
        }
        return false;
    }

    String kind() {
        return independent ? "independent" : "dependent";
    }

    String label() {
        return kind() + " " + percent + "% over " + span;
    }

    private static List<Integer> distinct(RandomGenerator random, int count, int bound) {
        List<Integer> drawn = new ArrayList<>(count);
        while (drawn.size() < count) {
            Integer next = random.nextInt(bound);
            if (!drawn.contains(next)) {
                drawn.add(next);
            }
        }
        return drawn;
    }
}
