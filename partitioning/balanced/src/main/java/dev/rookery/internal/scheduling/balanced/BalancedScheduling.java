package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.BackgroundTask;
import dev.rookery.internal.scheduling.Queues;
import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.keygraph.KeyGraph;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Task;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jctools.queues.MpmcArrayQueue;
import org.jctools.queues.MpscArrayQueue;
import org.jctools.queues.SpscArrayQueue;

/**
 * The {@code balanced} scheduler: the execution model in section 3 of Luiz and Mendizabal, "Lightweight Asynchronous
 * Repartitioning for Local State Partitioned Systems". Each worker has a queue, its <i>lane</i>, and
 * {@link BalancedDispatcher} sends a task to the lane of each owner of its keys. Tasks that conflict always share a
 * lane, which keeps them in order. A task with one lane runs directly from that lane, in a <i>batch</i> of such
 * tasks for which the worker claims the lane once.
 *
 * <p>Three things differ from the paper.
 *
 * <ul>
 *   <li>No worker waits at a barrier. A task with several lanes is <i>set aside</i> in the {@link KeyGraph} of each, as
 *       is a task that parks or that conflicts with a task in the graph. Once it is ready in all its lanes, any worker
 *       runs it.
 *   <li>A worker whose own lane is empty serves any lane that no worker is serving, which saves waking the owner.
 *   <li>A lane that is backed up while workers sleep sets tasks aside for those workers, which evens out the load until
 *       the next map.
 * </ul>
 */
public final class BalancedScheduling extends SchedulingAlgorithm {
    /** Makes {@link SchedulerKind#BALANCED} available. */
    public static final class Provider implements SchedulingAlgorithm.Provider {
        @Override
        public SchedulerKind kind() {
            return SchedulerKind.BALANCED;
        }

        @Override
        public SchedulingAlgorithm create(int workers, int capacity, int window) {
            return new BalancedScheduling(workers, capacity, window);
        }
    }

    /** The most tasks that a lane sets aside or releases in one step. */
    private static final int STEP_TASKS = 64;
    /** A lane with this many tasks is backed up. */
    private static final int BACKED_UP_TASKS = 16;
    /**
     * A lane with this many tasks set aside is <i>ahead</i>. It takes more tasks only when no other lane has work, so
     * that its graph stays in the cache.
     */
    private static final int AHEAD_TASKS = 2 * STEP_TASKS;
    /** Once in this many steps a worker serves its own lane first, even if it is ahead, so that no lane starves. */
    private static final int FAIR_STEPS = 256;
    /** A worker runs up to this many tasks straight from a lane before it looks for other work. */
    private static final int BATCH_TASKS = 32;

    /** Keeps the workers' counts on separate cache lines. */
    private static final int INTS_APART = 32;

    private static final int STEPS = 0;
    /** The tasks that the worker has run in its batch. It keeps the lane while there are any. */
    private static final int BATCH = 1;

    private static final int BATCH_LANE = 2;

    private final Lane[] lanes;
    /** Tasks that were set aside, and can run now. */
    private final MpmcArrayQueue<LaneTask> ready;

    private final int[] counts;
    private final BalancedDispatcher dispatcher;
    private final List<BackgroundTask> backgroundTasks;
    private final Consumer<LaneTask> onResume = this::resumed;

    /** The window is in accesses to keys. */
    public BalancedScheduling(int workers, int capacity, int window) {
        this(workers, capacity, new WorkloadTracker(workers), window / WorkloadTracker.WINDOW_SAMPLES);
    }

    BalancedScheduling(int workers, int capacity, MapSource source, int sampleAccesses) {
        super(workers, capacity);
        Queues.checkAffordable(workers, "workers", capacity);
        this.backgroundTasks = source.backgroundTasks();
        this.dispatcher = new BalancedDispatcher(source, pendingTasks, sampleAccesses);
        this.ready = new MpmcArrayQueue<>(Math.max(2, capacity));
        this.counts = new int[(workers + 1) * INTS_APART];
        this.lanes = new Lane[workers];
        Arrays.setAll(lanes, id -> new Lane(id, capacity));
    }

    /** The scheduler that keeps its first map and samples nothing, against which learning is measured. */
    public static BalancedScheduling withoutLearning(int workers, int capacity) {
        return new BalancedScheduling(workers, capacity, new MapSource.Fixed(new KeyMap(workers)), 1 << 30);
    }

    /** How many switches of the map have begun. Only the submitter may call this. */
    public long switches() {
        return dispatcher.switches();
    }

    /** Whether tasks are routed by two maps now. Only the submitter may call this. */
    public boolean isSwitching() {
        return dispatcher.isSwitching();
    }

    /** The lanes that a task would get now. Only the submitter may call this. */
    int[] lanesFor(Footprint footprint) {
        return dispatcher.routeOf(footprint).lanes;
    }

    @Override
    protected void add(Task task) {
        LaneTask laneTask = dispatcher.route(task, onResume);
        pendingTasks.add();
        for (int lane : laneTask.route.lanes) {
            Queues.put(lanes[lane].arrivals, laneTask);
        }
        // A worker checks a lane again after it stops serving it. So either that worker sees the task, or this thread
        // sees that no worker serves the lane.
        VarHandle.fullFence();
        for (int lane : laneTask.route.lanes) {
            if (!lanes[lane].claimed.get()) {
                parking.wakeAny();
                return;
            }
        }
    }

    @Override
    protected boolean step(int agent) {
        if (isInBatch(agent)) {
            lanes[counts[at(agent, BATCH_LANE)]].serve(agent, true);
            return true;
        }
        if (++counts[at(agent, STEPS)] % FAIR_STEPS == 0 && lanes[agent].tryServe(agent, true)) {
            return true;
        }
        return runReady(agent) || serveALane(agent, false) || serveALane(agent, true);
    }

    private boolean serveALane(int agent, boolean evenIfAhead) {
        for (int tried = 0, lane = agent; tried < lanes.length; tried++, lane = (lane + 1) % lanes.length) {
            if (lanes[lane].tryServe(agent, evenIfAhead)) {
                return true;
            }
        }
        return false;
    }

    @Override
    protected boolean hasWork(int agent) {
        return isInBatch(agent) || isWorkWaiting();
    }

    private boolean isInBatch(int agent) {
        return counts[at(agent, BATCH)] > 0;
    }

    private static int at(int agent, int count) {
        return (agent + 1) * INTS_APART + count;
    }

    private boolean isWorkWaiting() {
        for (Lane lane : lanes) {
            if (lane.needsServing()) {
                return true;
            }
        }
        return !ready.isEmpty();
    }

    @Override
    protected List<BackgroundTask> backgroundTasks() {
        return backgroundTasks;
    }

    private boolean runReady(int agent) {
        LaneTask laneTask = ready.relaxedPoll();
        if (laneTask == null) {
            return false;
        }
        if (run(agent, laneTask)) {
            laneTask.awaitEveryLane();
            for (int lane : laneTask.route.lanes) {
                Queues.put(lanes[lane].releases, laneTask);
            }
        }
        return true;
    }

    private boolean run(int agent, LaneTask laneTask) {
        if (!isInBatch(agent)) {
            shareRemainingWork(agent);
        }
        boolean done = laneTask.run();
        if (done) {
            laneTask.doneInEpoch.increment();
        }
        return done;
    }

    private void resumed(LaneTask laneTask) {
        Queues.put(ready, laneTask);
        parking.wakeAny();
    }

    private void testReady(LaneTask laneTask, int change) {
        if (laneTask.addAndTestZero(change)) {
            Queues.put(ready, laneTask);
        }
    }

    /** Only the worker that is serving the lane takes from its queues, or touches its graph. */
    private final class Lane {
        final SpscArrayQueue<LaneTask> arrivals;
        /** Tasks that are done, and still hold their keys in this lane's graph. */
        final MpscArrayQueue<LaneTask> releases;

        final AtomicBoolean claimed = new AtomicBoolean();
        private final int id;
        private final KeyGraph<LaneTask> setAside = new KeyGraph<>(0, 1, laneTask -> testReady(laneTask, -1));

        Lane(int id, int capacity) {
            this.id = id;
            this.arrivals = new SpscArrayQueue<>(capacity);
            this.releases = new MpscArrayQueue<>(capacity);
        }

        boolean needsServing() {
            return !claimed.get() && !(arrivals.isEmpty() && releases.isEmpty());
        }

        boolean tryServe(int agent, boolean evenIfAhead) {
            return needsServing() && claimed.compareAndSet(false, true) && serve(agent, evenIfAhead);
        }

        /** The worker has claimed the lane, and keeps it only if this step has added to its batch. */
        boolean serve(int agent, boolean evenIfAhead) {
            int before = counts[at(agent, BATCH)];
            boolean moved = takeReleases() || ((evenIfAhead || setAside.size() < AHEAD_TASKS) && takeArrivals(agent));
            int batch = counts[at(agent, BATCH)];
            if (batch > before && batch < BATCH_TASKS && arrivals.peek() != null) {
                counts[at(agent, BATCH_LANE)] = id;
                return true;
            }
            counts[at(agent, BATCH)] = 0;
            claimed.set(false);
            return moved;
        }

        private boolean takeReleases() {
            int taken = 0;
            int retired = 0;
            for (LaneTask laneTask; taken < STEP_TASKS && (laneTask = releases.relaxedPoll()) != null; taken++) {
                setAside.remove(laneTask.footprint, laneTask.keysOf(id));
                retired += laneTask.addAndTestZero(-1) ? 1 : 0;
            }
            if (retired > 0) {
                pendingTasks.retire(retired);
            }
            return taken > 0;
        }

        private boolean takeArrivals(int agent) {
            // Setting tasks aside costs more than running them, so other lanes come first for a worker that sleeps.
            boolean sharing = parking.needsWaking() && arrivals.size() >= BACKED_UP_TASKS && !isWorkWaiting();
            int taken = 0;
            for (LaneTask laneTask; taken < STEP_TASKS && (laneTask = arrivals.poll()) != null; taken++) {
                if (!sharing && laneTask.route.lanes.length == 1 && setAside.isClearFor(laneTask.footprint)) {
                    if (taken > 0 && isInBatch(agent) && !ready.isEmpty()) {
                        // Within a batch, nothing else wakes a worker for the tasks that were just set aside.
                        parking.wakeAny();
                    }
                    runAtOnce(agent, laneTask);
                    return true;
                }
                testReady(laneTask, setAside.insert(laneTask, laneTask.footprint, laneTask.keysOf(id)) - 1);
            }
            return taken > 0;
        }

        private void runAtOnce(int agent, LaneTask laneTask) {
            if (run(agent, laneTask)) {
                counts[at(agent, BATCH)]++;
                // The next task may block, and this one must not count against the capacity meanwhile.
                pendingTasks.retire(1);
            } else {
                // Another worker may have finished the parked task by now, but this lane handles its release only after
                // this insert.
                setAside.insert(laneTask, laneTask.footprint);
            }
        }
    }
}
