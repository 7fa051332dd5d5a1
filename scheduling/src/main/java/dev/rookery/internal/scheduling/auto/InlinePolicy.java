package dev.rookery.internal.scheduling.auto;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Measures the cost and the conflicts of tasks, and tells {@link AutoScheduling} where to run tasks and how many to
 * batch. Not thread-safe.
 *
 * <p>Running in line must be both safe and faster. It is safe for a <i>trusted</i> kind of task, whose latest runs were
 * all short. It is faster while the tasks take at most half of the submitter's time, or cost less than handing them to
 * a worker would.
 */
public final class InlinePolicy {
    /**
     * The policy's thresholds.
     *
     * @param trialRuns the number of consecutive short runs after which a kind of task may run in line
     * @param lapRuns the number of very short in-line tasks that are timed together
     * @param slowNanos a run that takes longer is not short
     * @param windowNanos the policy decides again after this much work, or after twice this much elapsed time. The
     *     window is a quarter as long while tasks are cheap.
     * @param batchNanos the work that a worker takes in one batch
     * @param handOffNanos the cost of having a worker run a task
     * @param conflictNanos the additional cost if the task conflicts with the previous task
     */
    public record Limits(
            int trialRuns,
            int lapRuns,
            long slowNanos,
            long windowNanos,
            long batchNanos,
            long handOffNanos,
            long conflictNanos) {
        public static final Limits REAL = new Limits(32, 32, 250_000, 8_000_000, 50_000, 450, 8_000);
    }

    /** What is known of one kind of task. */
    static final class TaskKindStats {
        private int runsOnTrial;

        private TaskKindStats(int runsOnTrial) {
            this.runsOnTrial = runsOnTrial;
        }

        boolean isTrusted() {
            return runsOnTrial == 0;
        }
    }

    static final int MAX_BATCH_TASKS = 128;
    static final int MAX_KINDS = 1024;
    private static final int MAX_TRIAL_RUNS = 1 << 16;
    /**
     * One pair of consecutive tasks in this many is checked for a conflict. A prime, so that the sampling does not
     * align with a pattern in the load.
     */
    private static final int TASKS_PER_PAIR = 31;

    private static final int PAIRS_REMEMBERED = 32;

    final Limits limits;
    private final Map<Object, TaskKindStats> statsByKind = new HashMap<>();
    /** For the tasks that have no kind. They never become trusted. */
    private final TaskKindStats unknown = new TaskKindStats(1);

    private @Nullable Object lastKind;
    private TaskKindStats lastStats = unknown;

    private int untilPair;
    private @Nullable Footprint firstOfPair;
    /** The share of tasks that conflict with the previous task, as a moving average. */
    private double conflicts;

    private long windowStart;
    private long windowWorkNanos;
    private long windowRuns;

    private boolean busy;
    private volatile boolean cheap;
    private int batchTasks = 1;

    InlinePolicy(Limits limits, long now) {
        this.limits = limits;
        this.windowStart = now;
    }

    TaskKindStats statsOf(Task task) {
        Object kind = task.kind();
        if (kind == null) {
            return unknown;
        }
        if (!kind.equals(lastKind)) {
            TaskKindStats stats = statsByKind.get(kind);
            if (stats == null) {
                if (statsByKind.size() == MAX_KINDS) {
                    statsByKind.clear();
                }
                stats = new TaskKindStats(limits.trialRuns);
                statsByKind.put(kind, stats);
            }
            lastKind = kind;
            lastStats = stats;
        }
        return lastStats;
    }

    boolean favoursInLine(Task task) {
        return (cheap || !busy) && statsOf(task).isTrusted();
    }

    /** Whether tasks run faster in line, however many there are. Any thread may call this. */
    boolean areTasksCheap() {
        return cheap;
    }

    int batchTasks() {
        return batchTasks;
    }

    /** Called for each task, in the order submitted. */
    void arrived(Footprint footprint) {
        if (firstOfPair != null) {
            conflicts += ((footprint.conflictsWith(firstOfPair) ? 1 : 0) - conflicts) / PAIRS_REMEMBERED;
            firstOfPair = null;
        } else if (--untilPair <= 0) {
            untilPair = TASKS_PER_PAIR - 1;
            firstOfPair = footprint;
        }
    }

    /**
     * Records the total time of some runs. Only the last run can have been slow, and the statistics are for its kind.
     */
    @SuppressWarnings("ReferenceEquality")
    void ran(TaskKindStats stats, int runs, long nanos, long now) {
        if (nanos > limits.slowNanos) {
            // The longer a kind of task could block the submitter, the longer it takes to be trusted again.
            long trial = Math.min(limits.trialRuns + nanos / limits.slowNanos, MAX_TRIAL_RUNS);
            stats.runsOnTrial = Math.max(stats.runsOnTrial, (int) trial);
        } else if (stats.runsOnTrial > 0 && stats != unknown) {
            stats.runsOnTrial--;
        }
        // A pause of the JVM or the thread says little about the other tasks.
        windowWorkNanos += Math.min(nanos, limits.slowNanos);
        windowRuns += runs;
        // Cheap tasks soon make a good sample, and costly tasks that follow them should not stay in line for long.
        long windowNanos = cheap ? limits.windowNanos / 4 : limits.windowNanos;
        if (windowWorkNanos >= windowNanos || now - windowStart >= 2 * windowNanos) {
            decide(now);
        }
    }

    private void decide(long now) {
        long meanNanos = Math.max(1, windowWorkNanos / windowRuns);
        busy = 2 * windowWorkNanos > now - windowStart;
        cheap = meanNanos < limits.handOffNanos + conflicts * limits.conflictNanos;
        batchTasks = (int) Math.max(1, Math.min(limits.batchNanos / meanNanos, MAX_BATCH_TASKS));
        windowStart = now;
        windowWorkNanos = 0;
        windowRuns = 0;
    }
}
