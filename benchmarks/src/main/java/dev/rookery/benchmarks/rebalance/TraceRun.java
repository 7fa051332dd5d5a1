package dev.rookery.benchmarks.rebalance;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** One subject's run through a trace, from a cleared table. */
final class TraceRun {
    /** One command in this many notes when it ended. */
    private static final int STRIDE = 8;

    /** When a switch began, and the first command after it. */
    private record Switch(long beganNanos, int nextCommand) {}

    /** An operation with its index in the trace. */
    final class TraceTask implements Task {
        private final Operation operation;
        private final int number;

        private TraceTask(Operation operation, int number) {
            this.operation = operation;
            this.number = number;
        }

        Operation operation() {
            return operation;
        }

        @Override
        public Footprint footprint() {
            return operation.footprint();
        }

        @Override
        public Status run(Resumer resumer) {
            results.add(table.apply(operation, number));
            if (waitNanos > 0) {
                pause();
            }
            if (number % STRIDE == 0) {
                endedNanos[number / STRIDE] = elapsedNanos();
            }
            return Status.DONE;
        }
    }

    private final List<Operation> operations;
    private final Table table;
    private final long waitNanos;
    private final LongAdder results = new LongAdder();
    private final long[] endedNanos;
    private long startNanos;

    /** Each command also holds its worker for {@code wait}, without using a core. */
    TraceRun(Trace trace, Table table, Duration wait) {
        this.operations = trace.operations;
        this.table = table;
        this.waitNanos = wait.toNanos();
        this.endedNanos = new long[operations.size() / STRIDE + 1];
    }

    /** At each index, the sum of the results of that many operations, applied one after another. */
    static long[] expectedSums(Trace trace, Table table) {
        table.clear();
        long[] sums = new long[trace.operations.size() + 1];
        for (int number = 0; number < trace.operations.size(); number++) {
            sums[number + 1] = sums[number] + table.apply(trace.operations.get(number), number);
        }
        return sums;
    }

    /** Submits until the trace ends or the limit has passed. The clock runs until the last command is done. */
    Timeline play(RebalancingSubject subject, Duration limit, long[] expectedSums) throws InterruptedException {
        table.clear();
        long limitNanos = limit.toNanos();
        List<Switch> switches = new ArrayList<>();
        startNanos = System.nanoTime();
        int submitted = 0;
        long beganNanos = -1;
        for (; submitted < operations.size() && (submitted % 256 != 0 || elapsedNanos() < limitNanos); submitted++) {
            if (subject.isSwitching() && beganNanos < 0) {
                beganNanos = elapsedNanos();
            } else if (!subject.isSwitching() && beganNanos >= 0) {
                switches.add(new Switch(beganNanos, submitted));
                beganNanos = -1;
            }
            subject.submit(new TraceTask(operations.get(submitted), submitted));
        }
        if (beganNanos >= 0) {
            switches.add(new Switch(beganNanos, submitted));
        }
        long submittedNanos = elapsedNanos();
        subject.scheduler.awaitDone();
        double commandsPerSecond = submitted * 1e9 / elapsedNanos();
        if (results.sum() != expectedSums[submitted]) {
            throw new BenchmarkFailedException("The results differ from those of one command after another.");
        }
        return new Timeline(
                commandsPerSecond, rates(submitted, submittedNanos), intervalsOf(switches), switches.size());
    }

    private double[] rates(int commands, long untilNanos) {
        double[] rates = new double[intervalOf(untilNanos)];
        for (int number = 0; number < commands; number += STRIDE) {
            int interval = intervalOf(endedNanos[number / STRIDE]);
            if (interval < rates.length) {
                rates[interval] += STRIDE * 1e9 / Timeline.INTERVAL_NANOS;
            }
        }
        return rates;
    }

    /** A switch lasts until every command that was submitted during it has ended. */
    private BitSet intervalsOf(List<Switch> switches) {
        BitSet intervals = new BitSet();
        for (Switch change : switches) {
            long lastNanos = Arrays.stream(endedNanos, 0, change.nextCommand() / STRIDE + 1)
                    .reduce(change.beganNanos(), Math::max);
            intervals.set(intervalOf(change.beganNanos()), intervalOf(lastNanos) + 1);
        }
        return intervals;
    }

    private static int intervalOf(long nanos) {
        return (int) (nanos / Timeline.INTERVAL_NANOS);
    }

    private long elapsedNanos() {
        return System.nanoTime() - startNanos;
    }

    /** Parking can end early, for example on a wake-up that the scheduler meant for an idle worker. */
    private void pause() {
        long endNanos = System.nanoTime() + waitNanos;
        for (long left = waitNanos; left > 0; left = endNanos - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
