package dev.rookery.internal.scheduling.balanced;

import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive tasks that had the same router. The submitter fills a sample, hands it over, and never touches it again.
 */
final class TaskSample {
    /**
     * A larger footprint is counted but not kept: it would crowd out the others, and no map gives it a single owner.
     */
    private static final int MAX_ACCESSES = 256;
    /** Long keys and names count as several accesses, so that the window's bytes are bounded too. */
    private static final int CHARS_PER_ACCESS = 128;

    /** The current map, or null during a switch. */
    final @Nullable KeyMap map;
    /** How many tasks were pending when the sample began. */
    final int pendingTasks;

    final List<Footprint> footprints = new ArrayList<>();
    final MakespanEstimator estimator;
    private int accesses;

    TaskSample(int workers, @Nullable KeyMap map, int pendingTasks) {
        this.map = map;
        this.pendingTasks = pendingTasks;
        this.estimator = new MakespanEstimator(workers);
    }

    /** Returns the accesses so far. */
    int add(Footprint footprint, int[] lanes) {
        int size = 0;
        for (Footprint.Entry entry : footprint.entries()) {
            String name = entry.name();
            size += 1 + (entry.key().length() + (name == null ? 0 : name.length())) / CHARS_PER_ACCESS;
        }
        if (size <= MAX_ACCESSES) {
            footprints.add(footprint);
        }
        estimator.add(footprint, lanes);
        accesses += Math.max(1, Math.min(size, MAX_ACCESSES));
        return accesses;
    }
}
