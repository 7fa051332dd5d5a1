package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.ScheduledTask;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** A task in the balanced scheduler, with its route. */
final class LaneTask extends ScheduledTask {
    private static final AtomicIntegerFieldUpdater<LaneTask> AWAITED =
            AtomicIntegerFieldUpdater.newUpdater(LaneTask.class, "awaited");

    final Footprint footprint;
    final LaneRoute route;
    /**
     * Counts the finished tasks of this task's epoch, so that a switch can tell when the tasks before it are done. It
     * is incremented after the task's last write.
     */
    final LongAdder doneInEpoch;

    private final Consumer<LaneTask> onResume;

    /**
     * Before the task runs: the number of lanes that have yet to reach it, plus the grants of keys that it waits for.
     * Afterwards: the number of lanes that have yet to release its keys.
     */
    volatile int awaited;

    LaneTask(Task task, Footprint footprint, LaneRoute route, LongAdder doneInEpoch, Consumer<LaneTask> onResume) {
        super(task);
        this.footprint = footprint;
        this.route = route;
        this.doneInEpoch = doneInEpoch;
        this.onResume = onResume;
        awaitEveryLane();
    }

    void awaitEveryLane() {
        AWAITED.lazySet(this, route.lanes.length);
    }

    IntPredicate keysOf(int lane) {
        return route.keysOf(lane, footprint);
    }

    /** Adds to the count, and returns whether it has reached zero. */
    boolean addAndTestZero(int change) {
        return AWAITED.addAndGet(this, change) == 0;
    }

    @Override
    protected void requeue() {
        onResume.accept(this);
    }
}
