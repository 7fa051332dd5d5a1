package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.PendingCounter;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler of Algorithm 1 in Luiz and Mendizabal, "Lightweight Asynchronous Repartitioning for Local State
 * Partitioned Systems": routes each task by the map, samples it for the tracker, and switches maps. Only the submitter
 * calls it.
 *
 * <p>In the paper all workers meet at a barrier to switch. Here the tasks after a switch are routed by both maps, until
 * the tasks before the switch are done. So any two pending tasks were routed by a common map, and share a lane if they
 * conflict. A task whose keys did not move has the same lanes throughout.
 */
final class BalancedDispatcher {
    /** An epoch, the tasks between two switches: how many were routed, and how many of them are done. */
    private record MapEpoch(long tasks, LongAdder done) {}

    private final MapSource source;
    private final PendingCounter pending;
    private final int sampleAccesses;

    private KeyMap map;
    private LaneRouter router;
    /** Null while the source wants no sample. */
    private @Nullable TaskSample sample;
    /** The accesses to keys since the last sample began, or would have. */
    private int accesses;

    private int skippedSamples;
    /** The number of tasks routed since the latest switch began. */
    private long tasks;

    private LongAdder done = new LongAdder();
    /** The previous epoch during a switch, or else null. */
    private @Nullable MapEpoch previousEpoch;

    private long switches;

    BalancedDispatcher(MapSource source, PendingCounter pending, int sampleAccesses) {
        this.source = source;
        this.pending = pending;
        this.sampleAccesses = sampleAccesses;
        this.map = source.map();
        this.router = new LaneRouter(map);
        this.sample = source.wantsSample(0) ? new TaskSample(map, 0) : null;
    }

    LaneTask route(Task task, Consumer<LaneTask> onResume) {
        Footprint footprint = task.footprint();
        LaneRoute route = routeOf(footprint);
        LaneTask laneTask = new LaneTask(task, footprint, route, done, onResume);
        tasks++;
        if (sample != null) {
            sample.add(footprint);
        }
        accesses += Math.max(1, Math.min(footprint.keyCount(), TaskSample.MAX_KEYS));
        if (accesses >= sampleAccesses) {
            endSample();
        }
        return laneTask;
    }

    LaneRoute routeOf(Footprint footprint) {
        return router.routeOf(footprint);
    }

    long switches() {
        return switches;
    }

    boolean isSwitching() {
        return previousEpoch != null;
    }

    private void endSample() {
        accesses = 0;
        if (sample == null) {
            skippedSamples++;
        } else {
            source.offer(sample);
            skippedSamples = 0;
        }
        followSource();
        sample = source.wantsSample(skippedSamples)
                ? new TaskSample(isSwitching() ? null : map, pending.pending())
                : null;
    }

    private void followSource() {
        KeyMap next = source.map();
        if (previousEpoch == null && next != map) {
            router = new LaneRouter(map, next);
            map = next;
            previousEpoch = new MapEpoch(tasks, done);
            tasks = 0;
            done = new LongAdder();
            switches++;
        } else if (previousEpoch != null && previousEpoch.done().sum() == previousEpoch.tasks()) {
            router = new LaneRouter(map);
            previousEpoch = null;
        }
    }
}
