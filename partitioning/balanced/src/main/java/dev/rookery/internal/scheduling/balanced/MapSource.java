package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.BackgroundTask;
import java.util.List;

/** Says which map to use. Any answers are safe; they decide only the speed. The submitter calls it, so it never waits. */
interface MapSource {
    void offer(TaskSample sample);

    /** The map that should be in force. */
    KeyMap map();

    /** What must run in the background for it. */
    List<BackgroundTask> chores();
}
