package dev.rookery.internal.scheduling;

import static java.util.Objects.requireNonNull;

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
 * Late scheduling that suits itself to the load, as its {@link Policy} says.
 *
 * <ul>
 *   <li>The submitter may run a task in line, but only while no other is pending, so the order needs no graph.
 *   <li>Otherwise a worker does. It comes to the one {@link KeyGraph} to trade the batch that it has run for a new one.
 *   <li>As many workers hold a batch as there are processors, plus one for each that the watch finds blocked.
 * </ul>
 *
 * <p>The lock guards the graph, the nodes and the policy. While nothing is pending no worker touches those, and the
 * submitter uses them without it.
 */
final class AutoScheduling extends Core {
    private static final int MAX_INSERTS_PER_TRADE = 256;
    /** About when two readings of the clock for each task stop mattering. */
    private static final long STREAM_GAP_NANOS = 500;

    private static final long MIN_WATCH_NANOS = 1_000_000;
    private static final long MAX_WATCH_NANOS = 8_000_000;

    private final Senses senses;
    private final Policy policy;
    private final int processors;
    private final Worker[] workers;
    private final Watch watch = new Watch();
    private final InLine inLine = new InLine();

    private final Object lock = new Object();
    private final SpscArrayQueue<Task> arrivals;
    private final KeyGraph<Node> graph = new KeyGraph<>(0, 1, this::granted);
    /** The backlog bounds these two. */
    private final Deque<Node> ready = new ArrayDeque<>();

    private final Deque<Node> spare = new ArrayDeque<>();

    private volatile boolean anyReady;
    /** The workers that hold a batch. */
    private volatile int active;
    /** How many may. */
    private volatile int width;

    AutoScheduling(int workers, int capacity, Senses senses, Policy.Limits limits) {
        super(workers, capacity);
        this.senses = senses;
        this.policy = new Policy(limits, senses.nanos());
        this.processors = Math.min(senses.processors(), workers);
        this.width = processors;
        this.arrivals = new SpscArrayQueue<>(capacity);
        this.workers = new Worker[workers];
        Arrays.setAll(this.workers, id -> new Worker());
    }

    @Override
    boolean favoursInLine(Task task) {
        return backlog.pending() == 0 && task.footprint() != null && policy.favoursInLine(task);
    }

    @Override
    void runInLine(Task task) {
        inLine.run(task);
    }

    @Override
    protected void add(Task task) {
        requireNonNull(task.footprint(), "a task's footprint");
        requireNonNull(task.kind(), "a task's kind");
        // The task that runs in line may be the one that submits.
        inLine.enterGraph();
        backlog.add();
        Queues.put(arrivals, task);
        VarHandle.fullFence();
        callForHelp();
    }

    /** A submitter that keeps the workers' queue full would never get to run a task in line. */
    @Override
    void awaitRoom() throws InterruptedException {
        backlog.awaitRoom();
        while (areTasksCheap() && backlog.awaitFewer()) {}
    }

    @Override
    protected boolean step(int agent) {
        Worker worker = workers[agent];
        if (worker.next < worker.end) {
            worker.runNext();
        } else if (hasWork(agent)) {
            worker.trade();
        } else {
            return false;
        }
        return true;
    }

    @Override
    protected boolean hasWork(int agent) {
        return workers[agent].size > 0 || (active < width && isWorkWaiting());
    }

    @Override
    protected List<Chore> chores() {
        return List.of(watch);
    }

    private boolean areTasksCheap() {
        synchronized (lock) {
            return policy.areTasksCheap();
        }
    }

    private boolean isWorkWaiting() {
        return anyReady || !arrivals.isEmpty();
    }

    /** To call after making work that this thread will not do. */
    private void callForHelp() {
        if (active < width) {
            sleepers.wakeAny();
        }
        if (active >= processors && processors < agents) {
            watch.wake();
        }
    }

    private void insert(Node node, Task task) {
        node.footprint = task.footprint();
        node.standing = policy.standingOf(task);
        node.awaited = graph.insert(node, node.footprint, index -> true);
    }

    private void granted(Node node) {
        if (--node.awaited == 0) {
            ready.add(node);
        }
    }

    private void remove(Node node, long now) {
        graph.remove(node.footprint, index -> true);
        policy.ran(requireNonNull(node.standing), node.runNanos, now);
        node.footprint = Footprint.everything();
        spare.push(node);
    }

    /** Looks no further ahead than the workers need, which keeps the graph small enough for the cache. */
    private void takeArrivals() {
        int enough = width * policy.batchTasks();
        for (int taken = 0; taken < MAX_INSERTS_PER_TRADE && ready.size() < enough; taken++) {
            Task task = arrivals.poll();
            if (task == null) {
                return;
            }
            Node node = spare.isEmpty() ? new Node() : spare.pop();
            node.begin(task);
            insert(node, task);
            policy.arrived(node.footprint);
            if (node.awaited == 0) {
                ready.add(node);
            }
        }
    }

    /** It serves one task after another. */
    private final class Node extends Job {
        Footprint footprint = Footprint.everything();
        Policy.@Nullable Standing standing;
        /** The grants that it waits for. */
        int awaited;

        long runNanos;

        @Override
        protected void requeue() {
            synchronized (lock) {
                inLine.enterGraph();
                ready.add(this);
                anyReady = true;
            }
            callForHelp();
        }
    }

    /** The submitter as a worker. Its task enters the graph only if it parks, or submits another. */
    private final class InLine {
        private Node node = new Node();
        /** Whether a task is pending, but not in the graph. */
        private boolean outside;

        private long lastEnd;
        private boolean streaming;

        void run(Task task) {
            Node running = node;
            Policy.Standing standing = policy.standingOf(task);
            policy.arrived(task.footprint());
            running.begin(task);
            outside = true;
            backlog.add();
            // In a stream of tiny tasks one reading ends a task and starts the next, which can only overstate a cost.
            long start = streaming ? lastEnd : senses.nanos();
            boolean done = running.run();
            long end = senses.nanos();
            streaming = end - lastEnd < STREAM_GAP_NANOS;
            lastEnd = end;
            if (!done) {
                enterGraph();
            } else if (outside) {
                outside = false;
                policy.ran(standing, end - start, end);
                backlog.retire(1);
            } else {
                running.runNanos = end - start;
                leaveGraph(running, end);
            }
        }

        /** For the submitter, or a thread that resumes the task and so may get here first. */
        void enterGraph() {
            if (outside) {
                synchronized (lock) {
                    if (outside) {
                        insert(node, requireNonNull(node.task()));
                        node = spare.isEmpty() ? new Node() : spare.pop();
                        outside = false;
                    }
                }
            }
        }

        private void leaveGraph(Node done, long now) {
            synchronized (lock) {
                remove(done, now);
                anyReady = !ready.isEmpty();
            }
            backlog.retire(1);
            callForHelp();
        }
    }

    private final class Worker {
        /** The nodes before {@code next} are done, or null if they parked. Those from {@code end} on go back unrun. */
        private final @Nullable Node[] batch = new Node[Policy.MAX_BATCH_TASKS];

        int size;
        int next;
        int end;

        private long batchStart;
        private long lastEnd;
        /** Set while it runs its batch. */
        private volatile @Nullable BooleanSupplier watched;

        private @Nullable BooleanSupplier isWaiting;

        void runNext() {
            Node node = requireNonNull(batch[next]);
            boolean done = node.run();
            long now = senses.nanos();
            if (done) {
                node.runNanos = now - lastEnd;
            } else {
                batch[next] = null;
            }
            lastEnd = now;
            next++;
            // Tasks that have turned costly are better shared.
            if (now - batchStart > 2 * policy.limits.batchNanos()) {
                end = next;
            }
        }

        void trade() {
            watched = null;
            int retired;
            synchronized (lock) {
                int others = size > 0 ? active - 1 : active;
                retired = handIn();
                if (others < width) {
                    takeArrivals();
                    takeShare();
                }
                anyReady = !ready.isEmpty();
                active = size > 0 ? others + 1 : others;
            }
            if (retired > 0) {
                backlog.retire(retired);
            }
            if (size > 0) {
                begin();
            }
        }

        boolean isBlocked() {
            BooleanSupplier test = watched;
            return test != null && test.getAsBoolean();
        }

        private int handIn() {
            int retired = 0;
            for (int i = size - 1; i >= next; i--) {
                ready.push(requireNonNull(batch[i]));
            }
            for (int i = 0; i < next; i++) {
                Node node = batch[i];
                if (node != null) {
                    remove(node, lastEnd);
                    retired++;
                }
            }
            Arrays.fill(batch, 0, size, null);
            size = 0;
            next = 0;
            end = 0;
            return retired;
        }

        private void takeShare() {
            int sharers = width;
            size = Math.min(policy.batchTasks(), (ready.size() + sharers - 1) / sharers);
            end = size;
            for (int i = 0; i < size; i++) {
                batch[i] = ready.remove();
            }
        }

        private void begin() {
            if (isWorkWaiting()) {
                callForHelp();
            }
            if (isWaiting == null) {
                isWaiting = senses.watchCaller();
            }
            watched = isWaiting;
            batchStart = senses.nanos();
            lastEnd = batchStart;
        }
    }

    /** Sets the width while it matters. It looks less often while it finds nobody blocked. */
    private final class Watch extends Chore {
        private long pauseNanos = MIN_WATCH_NANOS;

        Watch() {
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
            int before = width;
            // If all are blocked, the next ones will probably block too.
            width = Math.min(agents, processors + (blocked >= before ? 2 * blocked : blocked));
            if (width > before) {
                sleepers.wakeAny();
            }
            return width != before;
        }
    }
}
