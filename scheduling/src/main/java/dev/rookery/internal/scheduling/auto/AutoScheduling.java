package dev.rookery.internal.scheduling.auto;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.scheduling.BackgroundTask;
import dev.rookery.internal.scheduling.Queues;
import dev.rookery.internal.scheduling.ScheduledTask;
import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.keygraph.KeyGraph;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jctools.queues.SpscArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * The {@code auto} scheduler: late scheduling that adapts to the load, as its {@link InlinePolicy} decides.
 *
 * <ul>
 *   <li>The submitter may run a task in line, but only while no other task is pending, so ordering needs no graph.
 *   <li>Otherwise workers run the tasks in batches. A worker locks the single {@link KeyGraph} once to remove its
 *       finished batch and take a new batch.
 *   <li>As many workers hold a batch as there are processors, plus one for each worker that is found blocked.
 * </ul>
 *
 * <p>The lock guards the graph, the nodes and the policy. While no task is pending no worker touches them, and the
 * submitter uses them without the lock.
 */
public final class AutoScheduling extends SchedulingAlgorithm {
    /**
     * A worker stops looking for ready tasks after inserting this many that must wait, since others may need the lock.
     */
    private static final int MAX_WAITING_PER_EXCHANGE = 16;
    /** Some tens of microseconds. */
    private static final int LONG_SPINS = 512;

    private static final int MIN_LEAD_TASKS = 128;

    private static final long MIN_WATCH_NANOS = 1_000_000;
    private static final long MAX_WATCH_NANOS = 8_000_000;

    private final SystemProbe probe;
    private final InlinePolicy policy;
    private final int processors;
    private final Worker[] workers;
    private final BlockedWorkerMonitor blockedWorkerMonitor = new BlockedWorkerMonitor();
    private final InlineRunner inLine;

    private final Object lock = new Object();
    private final SpscArrayQueue<Task> arrivals;
    private final KeyGraph<Node> graph = new KeyGraph<>(0, 1, this::granted);
    /** The scheduler's capacity bounds this queue and the next. */
    private final Deque<Node> ready = new ArrayDeque<>();

    private final Deque<Node> spare = new ArrayDeque<>();

    /** The number of pending tasks at which a submitter of cheap tasks waits for the workers. */
    private int lead = MIN_LEAD_TASKS;

    /** The number of tasks in the graph that wait for other tasks. A stale reading does no harm. */
    private int waiting;

    private volatile boolean anyReady;
    /** The number of workers that hold a batch. */
    private volatile int active;
    /** The number of workers that may hold a batch at once. */
    private volatile int maxActive;

    public AutoScheduling(int workers, int capacity, SystemProbe probe, InlinePolicy.Limits limits) {
        super(workers, capacity);
        this.probe = probe;
        this.policy = new InlinePolicy(limits, probe.nanos());
        this.inLine = new InlineRunner(new InlineTimer(probe, policy));
        this.processors = Math.min(probe.processors(), workers);
        this.maxActive = processors;
        this.arrivals = new SpscArrayQueue<>(capacity);
        this.workers = new Worker[workers];
        Arrays.setAll(this.workers, id -> new Worker());
    }

    @Override
    public boolean favoursInLine(Task task) {
        return pendingTasks.pending() == 0
                && !inLine.outsideGraph
                && task.footprint() != null
                && policy.favoursInLine(task);
    }

    @Override
    public void runInLine(Task task) {
        inLine.run(task);
    }

    @Override
    protected void add(Task task) {
        requireNonNull(task.footprint(), "a task's footprint");
        if (inLine.outsideGraph) {
            // The task that is running in line is itself submitting this task.
            synchronized (lock) {
                inLine.enterGraph();
            }
        }
        pendingTasks.add();
        Queues.put(arrivals, task);
        VarHandle.fullFence();
        wakeWorkerOrMonitor();
    }

    /** Lets the workers catch up, since a submitter that stays ahead of them could never run a task in line. */
    @Override
    public void pace() throws InterruptedException {
        int pending = pendingTasks.pending();
        if (pending == 0) {
            lead = MIN_LEAD_TASKS;
        } else if (pending >= lead && policy.areTasksCheap()) {
            pendingTasks.awaitDrainedOrStalled();
            // If tasks are left, they are parked or slow, and it is no use waiting for them again soon.
            lead = Math.min(2 * pending, pendingTasks.capacity);
        }
    }

    @Override
    protected boolean step(int agent) {
        Worker worker = workers[agent];
        if (worker.next < worker.end) {
            worker.runNext();
        } else if (hasWork(agent)) {
            worker.exchangeBatch();
        } else {
            return false;
        }
        return true;
    }

    @Override
    protected boolean hasWork(int agent) {
        return workers[agent].size > 0 || (active < maxActive && isWorkWaiting());
    }

    /**
     * Spins longer while tasks wait for running tasks, since they are often ready before a parked worker could wake.
     */
    @Override
    public int spins() {
        return waiting > 0 && active > 0 && active < processors ? LONG_SPINS : super.spins();
    }

    @Override
    protected List<BackgroundTask> backgroundTasks() {
        return List.of(blockedWorkerMonitor, inLine.timer);
    }

    private boolean isWorkWaiting() {
        return anyReady || !arrivals.isEmpty();
    }

    /** Wakes a worker, or the monitor of blocked workers. Called after making work that this thread will not do. */
    private void wakeWorkerOrMonitor() {
        if (active < maxActive) {
            parking.wakeAny();
        }
        if (active >= processors && processors < agents) {
            blockedWorkerMonitor.wake();
        }
    }

    private Node admit(Task arrival) {
        Node node = spareNode();
        node.begin(arrival);
        insert(node, arrival);
        policy.arrived(requireNonNull(node.footprint));
        if (node.awaited > 0) {
            waiting++;
        }
        return node;
    }

    private void insert(Node node, Task task) {
        Footprint footprint = task.footprint();
        node.footprint = footprint;
        InlinePolicy.TaskKindStats kindStats = policy.statsOf(task);
        // Skip a redundant store: writing a reference into an old object runs the garbage collector's write barrier.
        if (node.kindStats != kindStats) {
            node.kindStats = kindStats;
        }
        node.awaited = graph.insert(node, footprint, index -> true);
    }

    private void granted(Node node) {
        if (--node.awaited == 0) {
            waiting--;
            ready.add(node);
        }
    }

    private void remove(Node node) {
        graph.remove(requireNonNull(node.footprint), index -> true);
        node.footprint = null;
        node.runNanos = 0;
        spare.push(node);
    }

    private Node spareNode() {
        return spare.isEmpty() ? new Node() : spare.pop();
    }

    /** A task's node in the graph. Nodes are pooled, and reused for later tasks. */
    private final class Node extends ScheduledTask {
        @Nullable
        Footprint footprint;

        InlinePolicy.@Nullable TaskKindStats kindStats;
        /** The number of {@link KeyGraph} grants that the task still waits for. */
        int awaited;

        /** The duration of the task's longest run on a worker. */
        long runNanos;

        boolean isTrusted() {
            return requireNonNull(kindStats).isTrusted();
        }

        @Override
        protected void requeue() {
            synchronized (lock) {
                inLine.enterGraph();
                ready.add(this);
                anyReady = true;
            }
            wakeWorkerOrMonitor();
        }
    }

    /** Runs tasks on the submitter. Such a task enters the graph only if it parks, or submits another task. */
    private final class InlineRunner {
        private Node node = new Node();
        /** Whether the current task is neither in the graph nor counted as pending. */
        boolean outsideGraph;

        final InlineTimer timer;

        InlineRunner(InlineTimer timer) {
            this.timer = timer;
        }

        void run(Task task) {
            Node running = node;
            InlinePolicy.TaskKindStats kindStats = policy.statsOf(task);
            policy.arrived(task.footprint());
            running.begin(task);
            outsideGraph = true;
            timer.start();
            boolean done = running.run();
            if (done && outsideGraph) {
                outsideGraph = false;
                timer.stop(kindStats);
                return;
            }
            synchronized (lock) {
                enterGraph();
                timer.stop(kindStats);
                if (done) {
                    remove(running);
                    anyReady = !ready.isEmpty();
                }
            }
            if (done) {
                pendingTasks.retire(1);
                wakeWorkerOrMonitor();
            }
        }

        /**
         * Puts the current task in the graph. The caller holds the lock, and is the submitter or a thread that resumes
         * the task, which may get here first.
         */
        void enterGraph() {
            if (outsideGraph) {
                insert(node, requireNonNull(node.task()));
                pendingTasks.add();
                node = spareNode();
                outsideGraph = false;
            }
        }
    }

    private final class Worker {
        /**
         * The nodes before {@code next} are done, or null if they parked. The nodes from {@code end} on return to the
         * ready queue without running.
         */
        private final @Nullable Node[] batch = new Node[InlinePolicy.MAX_BATCH_TASKS];

        int size;
        int next;
        int end;

        private long batchStart;
        private long lastEnd;
        /** Tests whether this worker's thread is blocked. Non-null only while the worker runs a batch. */
        private volatile @Nullable BooleanSupplier watched;

        private @Nullable BooleanSupplier isWaiting;

        void runNext() {
            Node node = requireNonNull(batch[next]);
            boolean done = node.attempt();
            long now = probe.nanos();
            node.runNanos = Math.max(node.runNanos, now - lastEnd);
            if (!done) {
                batch[next] = null;
                node.park();
            }
            lastEnd = now;
            next++;
            // The tasks have become costly, so end the batch and let other workers take the rest.
            if (now - batchStart > 2 * policy.limits.batchNanos()) {
                end = next;
            }
        }

        void exchangeBatch() {
            watched = null;
            int retired;
            synchronized (lock) {
                int others = size > 0 ? active - 1 : active;
                retired = returnBatch();
                if (others < maxActive) {
                    takeShare();
                    takeArrivals();
                }
                anyReady = !ready.isEmpty();
                active = size > 0 ? others + 1 : others;
            }
            if (retired > 0) {
                pendingTasks.retire(retired);
            }
            if (size > 0) {
                begin();
            }
        }

        boolean isBlocked() {
            BooleanSupplier test = watched;
            return test != null && test.getAsBoolean();
        }

        private int returnBatch() {
            int retired = 0;
            for (int i = size - 1; i >= next; i--) {
                ready.push(requireNonNull(batch[i]));
            }
            for (int i = 0; i < next; i++) {
                Node node = batch[i];
                if (node != null) {
                    policy.ran(requireNonNull(node.kindStats), 1, node.runNanos, lastEnd);
                    remove(node);
                    retired++;
                } else {
                    admitOneArrival();
                }
            }
            Arrays.fill(batch, 0, size, null);
            size = 0;
            next = 0;
            end = 0;
            return retired;
        }

        /**
         * Admits one new task. Otherwise tasks that resume themselves at once could keep all later tasks out of the
         * graph.
         */
        private void admitOneArrival() {
            Task task = arrivals.poll();
            if (task != null) {
                Node node = admit(task);
                if (node.awaited == 0) {
                    ready.add(node);
                }
            }
        }

        private void takeShare() {
            int share = shareOf(ready.size());
            while (size < share && fits(ready.element())) {
                batch[size++] = ready.remove();
            }
        }

        /**
         * Admits only as many tasks as the batch needs, which keeps the graph small and its nodes in this processor's
         * cache.
         */
        private void takeArrivals() {
            int share = ready.isEmpty() ? shareOf(arrivals.size()) : 0;
            for (int waits = 0; waits < MAX_WAITING_PER_EXCHANGE && size < share; ) {
                Task task = arrivals.poll();
                if (task == null) {
                    return;
                }
                Node node = admit(task);
                if (node.awaited > 0) {
                    waits++;
                } else if (fits(node)) {
                    batch[size++] = node;
                } else {
                    ready.add(node);
                    return;
                }
            }
        }

        private int shareOf(int tasks) {
            int sharers = maxActive;
            return Math.min(policy.batchTasks(), (tasks + sharers - 1) / sharers);
        }

        /** A task that may be slow gets a batch to itself, so that it delays no other task. */
        private boolean fits(Node node) {
            return size == 0 || (node.isTrusted() && requireNonNull(batch[0]).isTrusted());
        }

        private void begin() {
            end = size;
            if (isWorkWaiting()) {
                wakeWorkerOrMonitor();
            }
            if (isWaiting == null) {
                isWaiting = probe.watchCaller();
            }
            watched = isWaiting;
            batchStart = probe.nanos();
            lastEnd = batchStart;
        }
    }

    /**
     * Counts the blocked workers, and adjusts how many workers may hold a batch. It runs only while that limit matters,
     * and polls less often while it finds no worker blocked.
     */
    private final class BlockedWorkerMonitor extends BackgroundTask {
        private long pauseNanos = MIN_WATCH_NANOS;

        BlockedWorkerMonitor() {
            super("watch");
        }

        @Override
        protected long pauseNanos() {
            return pauseNanos;
        }

        @Override
        protected boolean hasWork() {
            return active > processors || (processors < agents && active == processors && isWorkWaiting());
        }

        @Override
        protected boolean step() {
            int blocked = 0;
            for (Worker worker : workers) {
                blocked += worker.isBlocked() ? 1 : 0;
            }
            pauseNanos = blocked > 0 ? MIN_WATCH_NANOS : Math.min(2 * pauseNanos, MAX_WATCH_NANOS);
            int before = maxActive;
            // If nearly all active workers are blocked, the added workers will probably block too.
            int needed = Math.min(agents, processors + (4 * blocked >= 3 * active ? 2 * blocked : blocked));
            // Lower the limit only when more workers compute than there are processors, not because the load has
            // paused.
            maxActive = active - blocked > processors ? needed : Math.max(before, needed);
            if (maxActive > before) {
                parking.wakeAny();
            }
            return maxActive != before;
        }
    }
}
