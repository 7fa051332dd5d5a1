package dev.rookery.internal.scheduling.balanced;

import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run of consecutive tasks that had one router. The submitter fills it, and then hands it over for good. */
final class TaskSample {
    /** A larger footprint is tallied but not kept: it would crowd out the others, and no map gives it one owner. */
    private static final int MAX_ACCESSES = 256;
    /** Long keys and names count as several accesses, so that the window's bytes are bounded too. */
    private static final int CHARS_PER_ACCESS = 128;

    /** The map in force, or null during a switch. */
    final @Nullable KeyMap map;
    /** How many tasks were pending when it began. */
    final int backlog;

    final List<Footprint> footprints = new ArrayList<>();
    final MakespanEstimator estimator;
    private int accesses;

    TaskSample(int workers, @Nullable KeyMap map, int backlog) {
        this.map = map;
        this.backlog = backlog;
        this.estimator = new MakespanEstimator(workers);
    }

    /** Returns the accesses so far. */
    int add(Footprint footprint, int[] party) {
        int size = 0;
        for (Footprint.Entry entry : footprint.entries()) {
            String name = entry.name();
            size += 1 + (entry.key().length() + (name == null ? 0 : name.length())) / CHARS_PER_ACCESS;
        }
        if (size <= MAX_ACCESSES) {
            footprints.add(footprint);
        }
        estimator.add(footprint, party);
        accesses += Math.max(1, Math.min(size, MAX_ACCESSES));
        return accesses;
    }
}
