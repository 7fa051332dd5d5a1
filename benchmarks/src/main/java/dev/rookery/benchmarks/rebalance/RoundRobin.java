package dev.rookery.benchmarks.rebalance;

import dev.rookery.internal.scheduling.IndexSets;
import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.early.EarlyScheduling;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The paper's map (section 3): each new key goes to the next worker in turn. The workers are those of early scheduling, which
 * meet at a barrier for a task on the keys of several.
 */
final class RoundRobin implements EarlyScheduling.Classifier {
    /** Numbers the keys in the order in which they were first seen. */
    private final Map<String, Integer> numbers = new HashMap<>();

    private final int workers;
    private final IndexSets parties;
    private int[] owners = {};

    RoundRobin(int workers, List<String> loaded) {
        this.workers = workers;
        this.parties = new IndexSets(workers);
        loaded.forEach(this::numberOf);
    }

    SchedulingAlgorithm algorithm() {
        return new EarlyScheduling(workers, RebalancingSubject.CAPACITY, this);
    }

    int keys() {
        return numbers.size();
    }

    /** Overrides the round-robin owners of the keys seen so far. */
    void assign(int[] owners) {
        this.owners = owners;
    }

    @Override
    public int[] workersFor(Task task) {
        Footprint footprint = task.footprint();
        if (footprint.coversEverything()) {
            return parties.all();
        }
        if (footprint.keyCount() == 1) {
            return parties.only(ownerOf(footprint.key(0)));
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            parties.choose(ownerOf(footprint.key(i)));
        }
        return parties.takeChosen();
    }

    private int ownerOf(String key) {
        int number = numberOf(key);
        return number < owners.length ? owners[number] : number % workers;
    }

    private int numberOf(String key) {
        Integer number = numbers.get(key);
        if (number == null) {
            number = numbers.size();
            numbers.put(key, number);
        }
        return number;
    }
}
