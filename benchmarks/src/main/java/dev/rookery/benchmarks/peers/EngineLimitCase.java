package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.util.List;

/**
 * The share of an engine's throughput that reaches Rookery's users: the bytes per second of their values, over the
 * engine's bytes per second with large entries.
 */
final class EngineLimitCase {
    private static final String PREFIX = "limit-";
    private static final int KEYS = 10_000;

    static final List<String> CASES =
            RookerySubject.ENGINES.stream().map(PREFIX::concat).toList();

    private record Load(StoreSubject subject, String size, int bytes, List<Integer> windows) {
        String name() {
            return subject.name() + ", " + size;
        }

        double megabytesPerSecond(Comparison.Medians rates) {
            return rates.of(name()) * bytes / 1e6;
        }
    }

    private EngineLimitCase() {}

    static void compare(CaseRun run, PeerComparison.Plan plan) throws Exception {
        String engine = run.caseName().substring(PREFIX.length());
        // bft-smart drops proposals once 8 MiB of them wait.
        Load bare = new Load(new BareEngine(engine), "64 KB", 64 << 10, List.of(16, 48, 112));
        List<Load> loads = List.of(
                bare,
                new Load(new RookerySubject(engine), "100 B", 100, RookerySubject.WINDOWS),
                new Load(new RookerySubject(engine), "4 KB", 4 << 10, List.of(256, 1024, 4096)));
        ChildProcessGroup.run(children -> {
            PeerComparison peers = new PeerComparison(run, plan);
            for (Load load : loads) {
                run.progress("starting " + load.name());
                peers.addSubject(
                        load.name(),
                        load.windows(),
                        SubjectJvm.start(
                                        children,
                                        load.subject(),
                                        new SubjectJvm.Setup(KEYS, load.bytes(), SubjectJvm.DEFAULT_HEAP_BYTES, false))
                                ::writesPerSecond);
            }
            Comparison.Medians rates = peers.compare();
            loads.forEach(load -> run.report(load.name(), load.megabytesPerSecond(rates), "MB/s"));
            for (Load load : loads.subList(1, loads.size())) {
                run.report(
                        load.name(),
                        100 * load.megabytesPerSecond(rates) / bare.megabytesPerSecond(rates),
                        "% of the engine's bytes");
            }
        });
    }
}
