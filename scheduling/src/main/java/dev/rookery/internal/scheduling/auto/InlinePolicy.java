package dev.rookery.internal.scheduling.auto;

/**
 * Decides from the cost of tasks whether they run faster inline or on workers. Inline is faster while the tasks take
 * at most half of the submitter's time, or cost less than handing them over. Workers are faster for costly tasks. In
 * between, the answer depends on conflicts and on free processors, and a {@link ThroughputComparison} finds it.
 *
 * <p>Any thread may read the decisions. A thread that reports runs holds this object's lock and a pending task, except
 * for the submitter, which needs no lock while no task is pending.
 */
public final class InlinePolicy {
    /**
     * The thresholds of the {@code auto} scheduler.
     *
     * @param trialRuns the number of consecutive short runs after which a kind of task is known to be short
     * @param intervalRuns of this many in-line runs in a stream, one is timed. A prime does not align with a pattern in
     *     the load.
     * @param slowNanos a run that takes longer is not short
     * @param windowNanos the policy decides again after this much work, or after twice this much elapsed time. The
     *     window is a quarter as long unless tasks are costly.
     * @param batchNanos the work that a worker takes in one batch
     * @param streamNanos in-line tasks that follow each other within this time are a stream
     * @param handOffNanos the least that it costs to have a worker run a task
     * @param costlyNanos a task that takes longer is always worth handing over
     */
    public record Limits(
            int trialRuns,
            int intervalRuns,
            long slowNanos,
            long windowNanos,
            long batchNanos,
            long streamNanos,
            long handOffNanos,
            long costlyNanos) {
        public static final Limits REAL = new Limits(32, 31, 250_000, 8_000_000, 50_000, 4_000, 150, 10_000);

        /** These limits, for a submitter that spends so much more on each task that it hands over. */
        public Limits plusHandOff(long nanos) {
            return new Limits(
                    trialRuns,
                    intervalRuns,
                    slowNanos,
                    windowNanos,
                    batchNanos,
                    streamNanos,
                    handOffNanos + nanos,
                    costlyNanos);
        }
    }

    final Limits limits;
    private final ThroughputComparison comparison;

    private long windowStart;
    private long windowWorkNanos;
    private long windowRuns;
    private long windowInlineRuns;

    private volatile boolean costly = true;
    private volatile boolean light = true;
    private volatile boolean cheap;
    private volatile boolean onTrial;

    InlinePolicy(Limits limits, long now) {
        this.limits = limits;
        this.comparison = new ThroughputComparison(limits.windowNanos);
        this.windowStart = now;
    }

    boolean favoursInLine() {
        return cheap || light;
    }

    /** Whether tasks run faster inline, however many there are. */
    boolean areTasksCheap() {
        return cheap;
    }

    /** Whether tasks run for a moment in the way that was slower when it was last measured. */
    boolean isOnTrial() {
        return onTrial;
    }

    boolean areTasksCostly() {
        return costly;
    }

    /** The work that a measured time stands for. A pause of the JVM or the thread says little about the other tasks. */
    long workOf(long nanos) {
        return Math.min(nanos, limits.slowNanos);
    }

    void ran(int runs, long workNanos, boolean inLine, long now) {
        windowWorkNanos += workNanos;
        windowRuns += runs;
        windowInlineRuns += inLine ? runs : 0;
        // Short tasks soon make a good sample, and costly tasks that follow them should not stay inline for long.
        long windowNanos = costly ? limits.windowNanos : limits.windowNanos / 4;
        if (windowWorkNanos >= windowNanos || now - windowStart >= 2 * windowNanos) {
            decide(now);
        }
    }

    private void decide(long now) {
        long meanNanos = windowWorkNanos / windowRuns;
        long elapsedNanos = Math.max(1, now - windowStart);
        boolean tiny = meanNanos < limits.handOffNanos;
        costly = meanNanos > limits.costlyNanos;
        if (tiny || costly || elapsedNanos > 4 * limits.windowNanos) {
            comparison.interrupt();
        } else {
            comparison.add(windowRuns, windowInlineRuns, windowWorkNanos, elapsedNanos);
        }
        onTrial = comparison.isOnTrial();
        light = 2 * windowWorkNanos <= elapsedNanos;
        cheap = tiny || (!costly && !comparison.favoursWorkers());
        windowStart = now;
        windowWorkNanos = 0;
        windowRuns = 0;
        windowInlineRuns = 0;
    }
}
