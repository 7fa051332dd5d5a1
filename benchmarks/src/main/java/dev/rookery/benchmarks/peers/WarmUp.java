package dev.rookery.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.CaseRun;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * Loads one subject until its JIT compiler has little left to do. Subjects differ severalfold in how long that takes,
 * so one rule treats them more alike than one duration would.
 *
 * @param turn the time at each window, in each pass
 * @param limit after which no pass begins
 */
record WarmUp(Duration turn, Duration limit) {
    private static final double QUIET_COMPILER_SHARE = 0.05;

    void run(CaseRun run, SubjectJvm jvm, List<Integer> windows) throws InterruptedException {
        long startNanos = System.nanoTime();
        double share;
        do {
            long passNanos = System.nanoTime();
            long before = compilerMillis(jvm);
            double best = 0;
            for (int window : windows) {
                best = Math.max(best, jvm.writesPerSecond(window, turn));
            }
            share = (compilerMillis(jvm) - before) * 1e6 / (System.nanoTime() - passNanos);
            run.progress(String.format(
                    Locale.ROOT,
                    "warm-up, %s: up to %,.0f commands/s, compiling %.0f%% of the time",
                    jvm.subject().name(),
                    best,
                    100 * share));
            // Under load the compiler gets a small share of the processors, so it works off its queue between passes.
            jvm.awaitIdle();
        } while (share > QUIET_COMPILER_SHARE && System.nanoTime() - startNanos < limit.toNanos());
    }

    private static long compilerMillis(SubjectJvm jvm) throws InterruptedException {
        return requireNonNull(jvm.counters().get(SubjectHost.COMPILER_MILLIS));
    }
}
