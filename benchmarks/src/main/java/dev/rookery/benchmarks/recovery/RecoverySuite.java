package dev.rookery.benchmarks.recovery;

import dev.rookery.StoreKind;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.StateOptions;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.internal.config.EnumNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A large key-value store on disk, under snapshots and crashes. */
public final class RecoverySuite implements Suite {
    private static final String FAULTS = "snapshots-and-crashes";
    private static final String GROWTH = "growth";
    private static final String RESTART = "restart";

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
        return List.of(FAULTS, GROWTH, RESTART);
    }

    @Override
    public Set<String> stateOptions() {
        return Set.of(StateOptions.STORE, StateOptions.HEAP, StateOptions.KEYS);
    }

    @Override
    public void run(CaseRun run) throws Exception {
        StateOptions state = run.state();
        int million = run.quick() ? 100_000 : 1_000_000;
        List<String> settings = new ArrayList<>(List.of("store: " + EnumNames.of(state.store())));
        if (run.quick()) {
            // A tenth of the state gets about a tenth of the log.
            settings.add("snapshot-after: 8MiB");
        }
        if (run.caseName().equals(FAULTS)) {
            int keys = state.keys().orElse(million);
            Duration steady = Duration.ofSeconds(run.quick() ? 10 : 60);
            ChildProcessGroup.run(children -> new RecoveryScenario(
                            run, Dataset.start(children, 3, keys, settings, RecoveryScenario.jvmOptions(state)))
                    .run(steady));
        } else if (run.caseName().equals(GROWTH)) {
            int keys = state.keys().orElse(10 * million);
            StateGrowthCase.measure(run, keys / 10, keys, settings);
        } else {
            RestartCase.measure(
                    run, state.keys().orElse(state.store() == StoreKind.DISK ? 10 * million : million), settings);
        }
    }
}
