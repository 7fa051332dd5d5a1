package dev.rookery.internal.scheduling.late;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.scheduling.ScheduledTask;
import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.scheduling.Task;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Late scheduling for any conflict function: Algorithm 1 of Burgos et al., "Exploiting Concurrency in Sharded Parallel
 * State Machine Replication", over the paper's {@link ConflictOrderedSet}. The submitter is the parallelizer. For
 * footprints, {@link LateScheduling} is faster.
 */
public final class PairwiseLateScheduling extends SchedulingAlgorithm {
    private final ConflictOrderedSet<Command> set;
    /** The paper's {@code ready} semaphore: nodes that are ready, and that no worker is yet looking for. */
    private final AtomicInteger ready = new AtomicInteger();

    private final Runnable countTask = pendingTasks::add;

    public PairwiseLateScheduling(int workers, int capacity, BiPredicate<? super Task, ? super Task> conflict) {
        super(workers, capacity);
        this.set = new ConflictOrderedSet<>((earlier, later) -> {
            Task pending = earlier.task();
            // A task that has just finished can no longer be tested, so assume a conflict. Waiting for its removal
            // costs little, and makes its writes visible.
            return pending == null || conflict.test(pending, requireNonNull(later.task()));
        });
    }

    @Override
    protected void add(Task task) {
        if (set.insert(new Command(task), countTask) > 0) {
            offerOne();
        }
    }

    @Override
    protected boolean step(int agent) {
        if (!tryClaimReady()) {
            return false;
        }
        ConflictOrderedSet.Node<Command> node = set.get();
        Command command = requireNonNull(node.command());
        command.node = node;
        shareRemainingWork(agent);
        if (command.run()) {
            int freed = set.remove(node);
            if (freed > 0) {
                ready.addAndGet(freed);
            }
            pendingTasks.retire(1);
        }
        return true;
    }

    @Override
    protected boolean hasWork(int agent) {
        return ready.get() > 0;
    }

    private boolean tryClaimReady() {
        for (int count = ready.get(); count > 0; count = ready.get()) {
            if (ready.compareAndSet(count, count - 1)) {
                return true;
            }
        }
        return false;
    }

    private void offerOne() {
        ready.incrementAndGet();
        if (parking.needsWaking()) {
            parking.wakeAny();
        }
    }

    private final class Command extends ScheduledTask {
        /** Set when the task first runs. */
        ConflictOrderedSet.@Nullable Node<Command> node;

        Command(Task task) {
            super(task);
        }

        @Override
        protected void requeue() {
            set.putBack(requireNonNull(node));
            offerOne();
        }
    }
}
