package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.BackgroundTask;
import java.util.List;

/**
 * Decides which map to use. Any map is safe, and affects only speed. The submitter calls the methods, so they must not
 * block.
 */
interface MapSource {
    void offer(TaskSample sample);

    /** The map that the dispatcher should use. */
    KeyMap map();

    /** The background tasks that this source needs. */
    List<BackgroundTask> backgroundTasks();
}
