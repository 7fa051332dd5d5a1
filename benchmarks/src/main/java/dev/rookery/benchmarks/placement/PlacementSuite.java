package dev.rookery.benchmarks.placement;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import java.util.List;

/** Chirper and TPC-C on four partitions. */
public final class PlacementSuite implements Suite {
    private static final String CHIRPER = "chirper";
    private static final String EQUAL_USERS = "chirper-equal-users";
    private static final String TPCC = "tpcc";

    @Override
    public String name() {
        return "placement";
    }

    @Override
    public String description() {
        return "Hash, offline and dynamic placement of a social network and of TPC-C, over time.";
    }

    @Override
    public List<String> cases() {
        return List.of(CHIRPER, EQUAL_USERS, TPCC);
    }

    @Override
    public void run(CaseRun run) throws Exception {
        PlacementSizes sizes = run.quick() ? PlacementSizes.QUICK : PlacementSizes.FULL;
        switch (run.caseName()) {
            case CHIRPER -> new ChirperCase(run, sizes, 0.95).compareThroughput();
            case EQUAL_USERS -> new ChirperCase(run, sizes, 0).comparePosts();
            default -> TpccCase.compare(run, sizes);
        }
    }
}
