package dev.rookery.internal.scheduling.auto;

/**
 * Finds by experiment whether workers get more tasks done than the submitter does inline. It measures the way that won
 * last, now and then tries the other way for one period, and keeps the faster. The pause between trials doubles while
 * the winner stays the same. Not thread-safe.
 */
final class ThroughputComparison {
    /** Workers use more processors, so they must be faster by this factor. */
    private static final double MIN_GAIN = 1.08;
    /** If the mean cost of tasks changes by this factor, the last result no longer counts. */
    private static final int LOAD_CHANGE_FACTOR = 2;

    private static final int MIN_PAUSE_PERIODS = 3;
    private static final int MAX_PAUSE_PERIODS = 96;
    /** The first trials do not lengthen the pause, since they run code that the JIT compiler has yet to optimize. */
    private static final int WARM_UP_TRIALS = 10;

    private final long periodNanos;

    private boolean workersWon;
    private boolean onTrial;
    /** Whether tasks have begun to run in the way that is to be measured. */
    private boolean settled;

    private int warmUpTrials = WARM_UP_TRIALS;
    private int pausePeriods = MIN_PAUSE_PERIODS;
    private int periodsToTrial = MIN_PAUSE_PERIODS;
    /** The winner's tasks for each nanosecond, as a moving average. */
    private double winnerRate;
    /** The mean cost of a task for the winner, at the last trial. */
    private long comparedNanos;

    private long runs;
    private long workNanos;
    private long elapsedNanos;

    ThroughputComparison(long periodNanos) {
        this.periodNanos = periodNanos;
    }

    boolean favoursWorkers() {
        return workersWon != onTrial;
    }

    boolean isOnTrial() {
        return onTrial;
    }

    /** Drops the current period, since the load has paused or needs no comparison. A trial counts as lost. */
    void interrupt() {
        if (onTrial) {
            endTrial(workersWon);
        }
        settled = false;
        startPeriod();
    }

    /** Adds a part of a period. */
    void add(long moreRuns, long inlineRuns, long moreWorkNanos, long moreElapsedNanos) {
        if (!settled) {
            settled = favoursWorkers() ? inlineRuns < moreRuns : inlineRuns > 0;
            return;
        }
        runs += moreRuns;
        workNanos += moreWorkNanos;
        elapsedNanos += moreElapsedNanos;
        if (elapsedNanos >= periodNanos) {
            double rate = (double) runs / elapsedNanos;
            if (onTrial) {
                judgeTrial(rate);
            } else {
                measureWinner(rate);
            }
            startPeriod();
        }
    }

    private void measureWinner(double rate) {
        long meanNanos = workNanos / runs;
        if (meanNanos > LOAD_CHANGE_FACTOR * comparedNanos || comparedNanos > LOAD_CHANGE_FACTOR * meanNanos) {
            comparedNanos = meanNanos;
            winnerRate = rate;
            pausePeriods = MIN_PAUSE_PERIODS;
            periodsToTrial = Math.min(periodsToTrial, MIN_PAUSE_PERIODS);
        }
        winnerRate = (winnerRate + rate) / 2;
        if (!workersWon && 2 * workNanos <= elapsedNanos) {
            // Only a submitter that is busy with tasks for several periods in a row can gain from workers.
            periodsToTrial = Math.max(periodsToTrial, MIN_PAUSE_PERIODS);
        } else if (--periodsToTrial == 0) {
            comparedNanos = meanNanos;
            onTrial = true;
            settled = false;
        }
    }

    private void judgeTrial(double rate) {
        boolean workersWin = workersWon ? winnerRate > MIN_GAIN * rate : rate > MIN_GAIN * winnerRate;
        if (workersWin != workersWon) {
            winnerRate = rate;
            comparedNanos = workNanos / runs;
        }
        endTrial(workersWin);
    }

    private void endTrial(boolean workersWin) {
        if (workersWin != workersWon) {
            pausePeriods = MIN_PAUSE_PERIODS;
        } else if (!workersWin && warmUpTrials > 0) {
            warmUpTrials--;
        } else {
            pausePeriods = Math.min(2 * pausePeriods, MAX_PAUSE_PERIODS);
        }
        periodsToTrial = pausePeriods;
        workersWon = workersWin;
        onTrial = false;
        settled = false;
    }

    private void startPeriod() {
        runs = 0;
        workNanos = 0;
        elapsedNanos = 0;
    }
}
