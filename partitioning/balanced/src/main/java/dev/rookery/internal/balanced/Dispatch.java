package dev.rookery.internal.balanced;

import dev.rookery.internal.scheduling.Backlog;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The paper's scheduler (Algorithm 1): routes each task by the map, shows it to the tracker, and switches maps. For the
 * submitter.
 *
 * <p>The paper has all workers meet at a switch. Here the tasks that come after it are routed by both maps, until those
 * that came before it are done. So any two pending tasks were routed by a common map, and share a lane if they conflict.
 * A task whose keys did not move has the same party throughout.
 */
final class Dispatch {
    /** The tasks between two switches: how many there were, and a count of those that are done. */
    private record Era(long tasks, LongAdder done) {}

    private final MapSource source;
    private final Backlog backlog;
    private final int sampleAccesses;

    private KeyMap map;
    private Router router;
    private Sample sample;
    /** Since the latest switch began. */
    private long tasks;

    private LongAdder done = new LongAdder();
    /** During a switch, the era before it. */
    private @Nullable Era ending;

    private long switches;

    Dispatch(MapSource source, Backlog backlog, int sampleAccesses) {
        this.source = source;
        this.backlog = backlog;
        this.sampleAccesses = sampleAccesses;
        this.map = source.map();
        this.router = new Router(map);
        this.sample = new Sample(map.workers(), map, 0);
    }

    Request route(Task task, Consumer<Request> onResume) {
        Footprint footprint = task.footprint();
        Route route = routeOf(footprint);
        Request request = new Request(task, footprint, route, done, onResume);
        tasks++;
        if (sample.add(footprint, route.party) >= sampleAccesses) {
            source.offer(sample);
            followSource();
            sample = new Sample(map.workers(), isSwitching() ? null : map, backlog.pending());
        }
        return request;
    }

    Route routeOf(Footprint footprint) {
        return router.routeOf(footprint);
    }

    long switches() {
        return switches;
    }

    boolean isSwitching() {
        return ending != null;
    }

    private void followSource() {
        KeyMap next = source.map();
        if (ending == null && next != map) {
            router = new Router(map, next);
            map = next;
            ending = new Era(tasks, done);
            tasks = 0;
            done = new LongAdder();
            switches++;
        } else if (ending != null && ending.done().sum() == ending.tasks()) {
            router = new Router(map);
            ending = null;
        }
    }
}
