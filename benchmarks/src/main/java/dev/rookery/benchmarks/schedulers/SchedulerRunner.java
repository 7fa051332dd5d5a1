package dev.rookery.benchmarks.schedulers;

import dev.rookery.scheduling.Scheduler;
import java.time.Duration;
import java.util.List;

/** Takes one subject's turns in a case. Its scheduler lives through them all, as a replica's does. */
final class SchedulerRunner implements AutoCloseable {
    private final Scheduler scheduler;
    private final List<SchedulerCase.Phase> phases;
    private final List<SyntheticCommand[]> commands;
    private final double turnSeconds;
    /** For a steady load: the commands of the next turn. */
    private long count;

    SchedulerRunner(
            Scheduler scheduler, List<SchedulerCase.Phase> phases, List<SyntheticCommand[]> commands, Duration turn) {
        this.scheduler = scheduler;
        this.phases = phases;
        this.commands = commands;
        this.turnSeconds = turn.toNanos() / 1e9;
        this.count = Math.round(1e6 * turnSeconds / (phases.get(0).workload().costMicros() + 0.2));
    }

    /** The clock runs until the last command is done. */
    double commandsPerSecond() throws InterruptedException {
        long start = System.nanoTime();
        long submitted = 0;
        for (int phase = 0; phase < phases.size(); phase++) {
            long some = phases.size() == 1 ? count : phases.get(phase).commands();
            submit(scheduler, commands.get(phase), some);
            submitted += some;
        }
        scheduler.awaitDone();
        double rate = submitted * 1e9 / (System.nanoTime() - start);
        count = (long) Math.ceil(rate * turnSeconds);
        return rate;
    }

    static void submit(Scheduler scheduler, SyntheticCommand[] commands, long count) throws InterruptedException {
        for (long left = count; left > 0; left -= commands.length) {
            submitFirst(scheduler, commands, (int) Math.min(left, commands.length));
        }
    }

    private static void submitFirst(Scheduler scheduler, SyntheticCommand[] commands, int count)
            throws InterruptedException {
        for (int i = 0; i < count; i++) {
            scheduler.submit(commands[i]);
        }
    }

    @Override
    public void close() {
        scheduler.close();
    }
}
