package dev.rookery.benchmarks.rebalance;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import java.util.List;
import java.util.Locale;

/** Compares the balanced scheduler with fixed maps and with repartitioning that stops the world. */
public final class RebalanceSuite implements Suite {
    private static final int QUICK_DIVISOR = 4;

    @Override
    public String name() {
        return "rebalance";
    }

    @Override
    public String description() {
        return "Commands/s of the balanced scheduler and its baselines, on YCSB A, D and E and a moving hot spot";
    }

    @Override
    public List<String> cases() {
        return RebalanceCase.ALL.stream().map(RebalanceCase::name).toList();
    }

    @Override
    public void run(CaseRun run) throws Exception {
        RebalanceCase experiment = RebalanceCase.named(run.caseName());
        int divisor = run.quick() ? QUICK_DIVISOR : 1;
        int records = RebalanceCase.RECORDS / divisor;
        int commands = experiment.commands() / divisor;
        run.progress(String.format(
                Locale.ROOT,
                "%,d records of 4 KiB, %,d commands, %d workers on %d cores%s",
                records,
                commands,
                experiment.workers(),
                Runtime.getRuntime().availableProcessors(),
                experiment.pause().isZero() ? "" : "; commands wait instead of computing"));
        run.plot(new SchedulerComparison(run, experiment, experiment.traces().apply(records, commands))
                .measure(run.quick() ? 1 : 3));
    }
}
