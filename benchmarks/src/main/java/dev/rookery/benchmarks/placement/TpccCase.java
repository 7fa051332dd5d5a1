package dev.rookery.benchmarks.placement;

import dev.rookery.Execution;
import dev.rookery.PlacementKind;
import dev.rookery.apps.tpcc.Layout;
import dev.rookery.apps.tpcc.Scale;
import dev.rookery.apps.tpcc.Tpcc;
import dev.rookery.apps.tpcc.TpccWorkload;
import dev.rookery.benchmarks.CaseRun;
import java.util.LinkedHashMap;
import java.util.Map;

/** The workload derived from TPC-C, with a warehouse for each partition. It is scaled down, and no audited result. */
final class TpccCase {
    private static final Scale SCALE = new Scale(PlacementSizes.PARTITIONS, 10, 100, 2000);
    private static final int TERMINALS = 10 * PlacementSizes.PARTITIONS;

    private TpccCase() {}

    static void compare(CaseRun run, PlacementSizes sizes) throws InterruptedException {
        Map<String, PlacementSubject> subjects = new LinkedHashMap<>();
        subjects.put(
                PlacementSubject.HASH,
                measure(run, sizes, PlacementSubject.HASH, Layout.SCATTERED, PlacementKind.STATIC, Execution.BORROW));
        subjects.put(
                PlacementSubject.OFFLINE,
                measure(
                        run,
                        sizes,
                        PlacementSubject.OFFLINE,
                        Layout.BY_WAREHOUSE,
                        PlacementKind.STATIC,
                        Execution.BORROW));
        subjects.put(
                PlacementSubject.DYNAMIC,
                measure(
                        run,
                        sizes,
                        PlacementSubject.DYNAMIC,
                        Layout.SCATTERED,
                        PlacementKind.DYNAMIC,
                        Execution.BORROW));
        subjects.put(
                "dynamic by exchange",
                measure(
                        run,
                        sizes,
                        "dynamic by exchange",
                        Layout.SCATTERED,
                        PlacementKind.DYNAMIC,
                        Execution.EXCHANGE));
        PlacementSubject.plot(run, "", subjects);
    }

    /** The consistency conditions are checked after each partition has lost a leader under load. */
    private static PlacementSubject measure(
            CaseRun run, PlacementSizes sizes, String name, Layout layout, PlacementKind placement, Execution execution)
            throws InterruptedException {
        run.progress(name + ", " + sizes.seconds() + " s");
        try (PlacementSubject subject = new PlacementSubject(
                sizes, () -> new Tpcc(layout), placement, execution, new TpccWorkload(SCALE, TERMINALS))) {
            subject.record(sizes.seconds());
            run.report(name, subject.lastRate(sizes.lastSeconds()), "commands/s");
            run.report(name + ", across partitions", subject.lastShare(sizes.lastSeconds()), "% of commands");
            if (sizes.replicas() >= 3) {
                subject.runThroughLeaderRestarts();
            }
            subject.check();
            return subject;
        }
    }
}
