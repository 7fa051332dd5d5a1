package dev.rookery.benchmarks.schedulers;

import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.Suite;
import dev.rookery.scheduling.Scheduler;
import java.time.Duration;
import java.util.List;

/** Compares the schedulers without replication: one thread submits ready-made commands as fast as they are taken. */
public final class SchedulersSuite implements Suite {
    private static final Duration TURN = Duration.ofMillis(200);
    private static final Duration QUICK_TURN = Duration.ofMillis(50);
    private static final int COMMANDS_PER_CLOCK_READING = 256;

    @Override
    public String name() {
        return "schedulers";
    }

    @Override
    public String description() {
        return "Commands/s of each scheduler alone, by command cost, share of writes, shards and skew";
    }

    @Override
    public List<String> cases() {
        return Workload.CASES.stream().map(Workload::name).toList();
    }

    @Override
    public void run(Run run) throws Exception {
        Workload workload = Workload.named(run.caseName());
        SyntheticCommand[] commands = workload.commands(Work.calibrate());
        // Settles the commands in memory, so that no subject pays for moving them.
        System.gc();
        Duration turn = run.quick() ? QUICK_TURN : TURN;
        Comparison comparison = new Comparison(run, "commands/s");
        for (Subject subject : Subject.values()) {
            comparison.add(subject.label(), () -> commandsPerSecond(subject, workload, commands, turn));
        }
        comparison.measure(2, run.quick() ? 3 : 5);
    }

    /** The clock runs until the last command is done. */
    private static double commandsPerSecond(
            Subject subject, Workload workload, SyntheticCommand[] commands, Duration turn)
            throws InterruptedException {
        long turnNanos = turn.toNanos();
        // A full scheduler of costly commands would take many turns to drain.
        long most = workload.costMicros() == 0 ? Long.MAX_VALUE : turnNanos / 1000 / workload.costMicros();
        try (Scheduler scheduler = subject.start(workload.shards(), workload.capacity())) {
            long start = System.nanoTime();
            long submitted = 0;
            do {
                submitSome(scheduler, commands, (int) (submitted % commands.length));
                submitted += COMMANDS_PER_CLOCK_READING;
            } while (submitted < most && System.nanoTime() - start < turnNanos);
            scheduler.awaitDone();
            return submitted * 1e9 / (System.nanoTime() - start);
        }
    }

    private static void submitSome(Scheduler scheduler, SyntheticCommand[] commands, int from)
            throws InterruptedException {
        for (int i = from; i < from + COMMANDS_PER_CLOCK_READING; i++) {
            scheduler.submit(commands[i]);
        }
    }
}
