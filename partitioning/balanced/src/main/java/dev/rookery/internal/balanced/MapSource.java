package dev.rookery.internal.balanced;

import dev.rookery.internal.scheduling.Chore;
import java.util.List;

/** Says which map to use. Any answers are safe; they decide only the speed. The submitter calls it, so it never waits. */
interface MapSource {
    void offer(Sample sample);

    /** The map that should be in force. */
    KeyMap map();

    /** What must run in the background for it. */
    List<Chore> chores();
}
