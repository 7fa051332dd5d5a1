package dev.rookery.benchmarks.recovery;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.List;

/** A large key-value store on disk, under snapshots and crashes. */
public final class RecoverySuite implements Suite {
    private static final String FAULTS = "snapshots-and-crashes";
    private static final String GROWTH = "growth";

    @Override
    public String name() {
        return "recovery";
    }

    @Override
    public String description() {
        return "Snapshots, restarts, a new leader and an empty replica, with millions of keys on disk.";
    }

    @Override
    public List<String> cases() {
        return List.of(FAULTS, GROWTH);
    }

    @Override
    public void run(CaseRun run) throws Exception {
        int keys = run.quick() ? 100_000 : 1_000_000;
        // A tenth of the state gets about a tenth of the log.
        List<String> settings = run.quick() ? List.of("snapshot-after: 8MiB") : List.of();
        if (run.caseName().equals(FAULTS)) {
            Duration steady = Duration.ofSeconds(run.quick() ? 10 : 60);
            ChildProcessGroup.run(children -> new RecoveryScenario(
                            run, Dataset.start(children, 3, keys, settings, RecoveryScenario.JVM_OPTIONS))
                    .run(steady));
        } else {
            StateGrowthCase.measure(run, keys, 10 * keys, settings);
        }
    }
}
