package dev.rookery.benchmarks.idle;

import dev.rookery.Client;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.load.PutLoad;
import dev.rookery.benchmarks.load.RookeryStoreClient;
import dev.rookery.benchmarks.peers.RookerySubject;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.List;

/** The processor time that three server processes use together, once their only client has written and left. */
public final class IdleSuite implements Suite {
    @Override
    public String name() {
        return "idle";
    }

    @Override
    public String description() {
        return "The share of a core that three quiet server processes use.";
    }

    @Override
    public List<String> cases() {
        return RookerySubject.ENGINES;
    }

    @Override
    public void run(CaseRun run) throws Exception {
        Duration turn = Duration.ofSeconds(run.quick() ? 10 : 20);
        ChildProcessGroup.run(children -> {
            run.progress("starting three servers");
            ServerCluster cluster = ServerCluster.start(children, run.caseName());
            try (Client client = Client.connect(cluster.config())) {
                new PutLoad(List.of(new RookeryStoreClient(client)), 1, 100).requireWritesToLast();
            }
            Comparison comparison = new Comparison(run, "% of a core");
            comparison.add(new RookerySubject(run.caseName()).name(), () -> percentOfACore(cluster, turn));
            // An idle server's code runs rarely, so the JIT compiler takes minutes to compile it.
            comparison.measure(9, 3);
        });
    }

    private static double percentOfACore(ServerCluster cluster, Duration turn) throws InterruptedException {
        long startNanos = System.nanoTime();
        Duration before = cluster.processorTime();
        Thread.sleep(turn.toMillis());
        return 100.0 * cluster.processorTime().minus(before).toNanos() / (System.nanoTime() - startNanos);
    }
}
