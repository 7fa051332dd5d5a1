package dev.rookery.benchmarks.rebalance;

import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import dev.rookery.internal.graph.Partitioner;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;

/**
 * The paper's <i>Base</i> (section 3). Every Δp commands the submitter cuts the graph of all commands so far, while the
 * workers empty their queues, and then has all workers meet.
 *
 * <p>The paper keeps the graph on a tracker's thread. Here it is two arrays by record number, which costs the submitter less
 * than handing a command over would.
 */
final class StopTheWorld extends RebalancingSubject {
    private static final int LINKS = Trace.MAX_SCAN - 1;

    private final RoundRobin map;
    private final int workers;
    private final int period;
    private final int[] accesses;
    /** For each record, how often it was scanned with each of the next seven. */
    private final int[] together;

    private int sinceCut;

    StopTheWorld(RoundRobin map, int workers, int records, int period) {
        super(map.algorithm());
        this.map = map;
        this.workers = workers;
        this.period = period;
        this.accesses = new int[records];
        this.together = new int[records * LINKS];
    }

    @Override
    boolean isSwitching() {
        return sinceCut == period;
    }

    @Override
    void submit(TraceRun.TraceTask task) throws InterruptedException {
        if (isSwitching()) {
            Goal goal = new Goal(workers, Goal.DEFAULT_IMBALANCE, 0);
            map.assign(Partitioner.multilevel().partition(graph(), goal).toArray());
            scheduler.submit(Task.of(Footprint.everything(), () -> {}));
            sinceCut = 0;
        }
        sinceCut++;
        track(task.operation());
        scheduler.submit(task);
    }

    private void track(Operation operation) {
        int end = operation.first() + operation.count();
        for (int record = operation.first(); record < end; record++) {
            accesses[record]++;
            for (int link = 0; record + link + 1 < end; link++) {
                together[record * LINKS + link]++;
            }
        }
    }

    /** Loading a record was its first access. */
    private Graph graph() {
        GraphBuilder graph = Graph.builder().addVertices(map.keys(), 1);
        for (int record = 0; record < map.keys(); record++) {
            graph.addWeight(record, accesses[record]);
            for (int link = 0; link < LINKS && together[record * LINKS + link] > 0; link++) {
                graph.addEdge(record, record + link + 1, together[record * LINKS + link]);
            }
        }
        return graph.build();
    }
}
