package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.BackgroundTask;
import java.util.List;

/**
 * Decides which map to use. Any map is safe, and affects only speed. The submitter calls the methods, so they must not
 * block.
 */
interface MapSource {
    /** Keeps one map. */
    record Fixed(KeyMap map) implements MapSource {
        @Override
        public void offer(TaskSample sample) {
            throw new AssertionError("a fixed map wants no sample");
        }

        @Override
        public boolean wantsSample(int skipped) {
            return false;
        }

        @Override
        public List<BackgroundTask> backgroundTasks() {
            return List.of();
        }
    }

    void offer(TaskSample sample);

    /** Whether the next sample is wanted, after that many were left out. */
    boolean wantsSample(int skipped);

    /** The map that the dispatcher should use. */
    KeyMap map();

    /** The background tasks that this source needs. */
    List<BackgroundTask> backgroundTasks();
}
