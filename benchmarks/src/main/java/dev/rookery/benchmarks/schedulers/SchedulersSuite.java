package dev.rookery.benchmarks.schedulers;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.jmh.JmhSuite;
import dev.rookery.scheduling.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Compares the schedulers without replication: one thread submits ready-made commands as fast as they are taken. */
public final class SchedulersSuite implements Suite {
    private static final String ALLOCATION = "allocation";
    private static final String AUTO = SchedulerSubject.AUTO.label();
    private static final String RATIO = "x";
    private static final Duration TURN = Duration.ofMillis(200);
    private static final Duration QUICK_TURN = Duration.ofMillis(80);
    private static final int WARM_UP_ROUNDS = 2;

    /** The compiler needs seconds to get through all the subjects, so the first case warms up for longer. */
    private int nextWarmUpRounds;

    public SchedulersSuite() {
        this(12);
    }

    SchedulersSuite(int firstWarmUpRounds) {
        this.nextWarmUpRounds = firstWarmUpRounds;
    }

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
        return Stream.concat(SchedulerCase.ALL.stream().map(SchedulerCase::name), Stream.of(ALLOCATION))
                .toList();
    }

    @Override
    public void run(CaseRun run) throws Exception {
        if (run.caseName().equals(ALLOCATION)) {
            JmhSuite.reportAllocation(run, AllocationBenchmark.class, "B/command");
            return;
        }
        Comparison.Medians medians = compare(run, SchedulerCase.named(run.caseName()));
        double bestFixed = medians.bySubject().entrySet().stream()
                .filter(subject -> !subject.getKey().equals(AUTO))
                .mapToDouble(Map.Entry::getValue)
                .max()
                .orElseThrow();
        run.report("auto / best fixed", medians.of(AUTO) / bestFixed, RATIO);
        run.report("auto / sequential", medians.ratio(AUTO, SchedulerSubject.SEQUENTIAL.label()), RATIO);
    }

    private Comparison.Medians compare(CaseRun run, SchedulerCase chosen) throws Exception {
        Work work = Work.calibrate();
        List<SyntheticCommand[]> commands = chosen.phases().stream()
                .map(phase -> phase.workload().commands(work))
                .toList();
        Comparison comparison = new Comparison(run, "commands/s");
        List<SchedulerRunner> runners = new ArrayList<>();
        try {
            for (SchedulerSubject subject : SchedulerSubject.values()) {
                boolean varies = subject != SchedulerSubject.AUTO && subject != SchedulerSubject.SEQUENTIAL;
                List<Integer> counts =
                        varies ? chosen.workers() : chosen.workers().subList(0, 1);
                for (int workers : counts) {
                    Scheduler scheduler =
                            subject.start(workers, chosen.workload().shards(), chosen.capacity());
                    SchedulerRunner runner =
                            new SchedulerRunner(scheduler, chosen.phases(), commands, run.quick() ? QUICK_TURN : TURN);
                    runners.add(runner);
                    String suffix = workers == counts.get(0) ? "" : ", " + workers + " workers";
                    comparison.add(subject.label() + suffix, runner::commandsPerSecond);
                }
            }
            // Settles the commands in memory, so that no subject pays for moving them.
            System.gc();
            return comparison.measure(nextWarmUpRounds, run.quick() ? 3 : 5);
        } finally {
            nextWarmUpRounds = WARM_UP_ROUNDS;
            runners.forEach(SchedulerRunner::close);
        }
    }
}
