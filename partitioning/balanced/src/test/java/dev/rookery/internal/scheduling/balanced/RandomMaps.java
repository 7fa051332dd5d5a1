package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.BackgroundTask;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Supplies a new random map as often as it can, over the keys of the shared suite's programs. */
final class RandomMaps implements MapSource {
    private static final int KEYS = 10;

    private final int workers;
    private final RandomGenerator random;

    private RandomMaps(int workers, RandomGenerator random) {
        this.workers = workers;
        this.random = random;
    }

    static BalancedScheduling algorithm(int workers, int capacity, RandomGenerator random) {
        return new BalancedScheduling(
                workers,
                capacity,
                new RandomMaps(workers, new SplittableRandom(random.nextLong())),
                random.nextInt(1, 6));
    }

    @Override
    public void offer(TaskSample sample) {}

    @Override
    public boolean wantsSample(int skipped) {
        return false;
    }

    @Override
    public KeyMap map() {
        int[] hashCodes =
                IntStream.range(0, KEYS).map(key -> ("key" + key).hashCode()).toArray();
        return new KeyMap(workers, hashCodes, random.ints(KEYS, 0, workers).toArray());
    }

    @Override
    public List<BackgroundTask> backgroundTasks() {
        return List.of();
    }
}
