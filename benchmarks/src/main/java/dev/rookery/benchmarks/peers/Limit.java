package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.load.Subject;
import dev.rookery.benchmarks.process.Lab;
import java.util.List;

/** How much of what an engine can order is left to Rookery's users: the bytes of their values, over those of large entries. */
final class Limit {
    private static final String PREFIX = "limit-";

    static final List<String> CASES =
            Rookery.ENGINES.stream().map(PREFIX::concat).toList();

    private record Load(Subject subject, String size, int bytes, List<Integer> windows) {
        String name() {
            return subject.name() + ", " + size;
        }

        double megabytesPerSecond(Comparison.Medians rates) {
            return rates.of(name()) * bytes / 1e6;
        }
    }

    private Limit() {}

    static void compare(Run run, Contest.Plan plan) throws Exception {
        String engine = run.caseName().substring(PREFIX.length());
        // bft-smart drops proposals once 8 MiB of them wait.
        Load bare = new Load(new BareEngine(engine), "64 KB", 64 << 10, List.of(16, 48, 112));
        List<Load> loads = List.of(
                bare,
                new Load(new Rookery(engine), "100 B", 100, Rookery.WINDOWS),
                new Load(new Rookery(engine), "4 KB", 4 << 10, List.of(256, 1024, 4096)));
        Lab.run(lab -> {
            Contest contest = new Contest(run, plan);
            for (Load load : loads) {
                run.progress("starting " + load.name());
                contest.enter(
                        load.name(),
                        load.windows(),
                        SubjectJvm.start(lab, load.subject(), load.bytes())::writesPerSecond);
            }
            Comparison.Medians rates = contest.hold();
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
