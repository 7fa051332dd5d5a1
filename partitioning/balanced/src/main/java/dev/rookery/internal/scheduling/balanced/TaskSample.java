package dev.rookery.internal.scheduling.balanced;

import dev.rookery.scheduling.Footprint;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of consecutive tasks that had the same router, as hash codes. The submitter fills a sample, hands it over,
 * and never touches it again.
 */
final class TaskSample {
    /** A task with more keys is left out: it would crowd out the others, and no map gives it a single owner. */
    static final int MAX_KEYS = 256;

    /** The current map, or null during a switch. */
    final @Nullable KeyMap map;
    /** How many tasks were pending when the sample began. */
    final int pendingTasks;

    /** For each task, the number of its keys and then their hash codes. */
    private int[] data = new int[2 * MAX_KEYS];

    private int length;

    TaskSample(@Nullable KeyMap map, int pendingTasks) {
        this.map = map;
        this.pendingTasks = pendingTasks;
    }

    void add(Footprint footprint) {
        int keys = footprint.keyCount();
        if (keys == 0 || keys > MAX_KEYS) {
            return;
        }
        if (length + keys >= data.length) {
            data = Arrays.copyOf(data, 2 * data.length);
        }
        data[length++] = keys;
        for (int i = 0; i < keys; i++) {
            data[length++] = footprint.key(i).hashCode();
        }
    }

    /** Gives the action each task's hash codes, in an array of their own. */
    void forEachTask(Consumer<int[]> action) {
        for (int at = 0; at < length; at += 1 + data[at]) {
            action.accept(Arrays.copyOfRange(data, at + 1, at + 1 + data[at]));
        }
    }
}
