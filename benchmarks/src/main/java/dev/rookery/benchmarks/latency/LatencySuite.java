package dev.rookery.benchmarks.latency;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.peers.BareEngine;
import dev.rookery.benchmarks.peers.PeerComparison;
import dev.rookery.benchmarks.peers.RookerySubject;
import dev.rookery.benchmarks.peers.SubjectJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The latency of writes in an open loop: when idle, beside that of the bare engine, and at half of the peak load. */
public final class LatencySuite implements Suite {
    private static final String IDLE = "idle-";
    private static final String HALF_LOAD = "half-load-";
    private static final int VALUE_BYTES = 100;
    private static final int IDLE_PER_SECOND = 100;

    /** So few that the warm-up compiles what runs for each entry, and not only what runs for each command. */
    private static final List<Integer> IDLE_WARM_UP_WINDOWS = List.of(1, 2, 4);

    private static final PeerComparison.Plan FULL = new PeerComparison.Plan(Duration.ofSeconds(3), 5, 1, 5);
    private static final PeerComparison.Plan QUICK = new PeerComparison.Plan(Duration.ofSeconds(2), 4, 1, 5);

    /** Offers writes to a subject at a given rate, and returns their latency. */
    @FunctionalInterface
    interface OpenLoop {
        Latency measure(ArrivalProcess arrivals, double perSecond, Duration duration) throws InterruptedException;
    }

    @Override
    public String name() {
        return "latency";
    }

    @Override
    public String description() {
        return "The latency of a write: when idle, beside the bare engine, and at half of the peak load.";
    }

    @Override
    public List<String> cases() {
        return Stream.of(IDLE, HALF_LOAD)
                .flatMap(kind -> RookerySubject.ENGINES.stream().map(kind::concat))
                .toList();
    }

    @Override
    public void run(CaseRun run) throws Exception {
        PeerComparison.Plan plan = run.quick() ? QUICK : FULL;
        if (run.caseName().startsWith(IDLE)) {
            compareIdle(run, plan, run.caseName().substring(IDLE.length()));
        } else {
            measureAtHalfLoad(run, plan, run.caseName().substring(HALF_LOAD.length()));
        }
    }

    private static void compareIdle(CaseRun run, PeerComparison.Plan plan, String engine) throws Exception {
        StoreSubject rookery = new RookerySubject(engine);
        StoreSubject bare = new BareEngine(engine);
        ChildProcessGroup.run(children -> {
            PeerComparison warmUp = new PeerComparison(run, plan);
            Comparison comparison = new Comparison(run, "us");
            for (StoreSubject subject : List.of(rookery, bare)) {
                run.progress("starting " + subject.name());
                SubjectJvm jvm = SubjectJvm.start(children, subject, VALUE_BYTES);
                warmUp.addSubject(subject.name(), IDLE_WARM_UP_WINDOWS, jvm::writesPerSecond);
                comparison.add(
                        subject.name(),
                        () -> jvm.latency(ArrivalProcess.EVEN, IDLE_PER_SECOND, plan.turn())
                                .medianMicros());
            }
            warmUp.warmUp();
            Comparison.Medians micros = comparison.measure(1, plan.rounds());
            run.report("above the engine", micros.of(rookery.name()) - micros.of(bare.name()), "us");
        });
    }

    static void measureAtHalfLoad(CaseRun run, PeerComparison.Plan plan, String engine) throws Exception {
        StoreSubject rookery = new RookerySubject(engine);
        ChildProcessGroup.run(children -> {
            run.progress("starting " + rookery.name());
            SubjectJvm jvm = SubjectJvm.start(children, rookery, VALUE_BYTES);
            measureAtHalfLoad(run, plan, rookery.name(), jvm::writesPerSecond, jvm::latency);
        });
    }

    static void measureAtHalfLoad(
            CaseRun run,
            PeerComparison.Plan plan,
            String subject,
            PeerComparison.ClosedLoop closedLoop,
            OpenLoop openLoop)
            throws Exception {
        String peak = subject + ", peak";
        double perSecond = new PeerComparison(run, plan)
                        .addSubject(peak, RookerySubject.WINDOWS, closedLoop)
                        .compare()
                        .of(peak)
                / 2;
        run.report(subject + ", offered", perSecond, "commands/s");
        // Smaller batches take other paths, so the open loop has a warm-up of its own.
        int warmUps = plan.warmUpSweeps();
        List<Latency> turns = new ArrayList<>();
        while (turns.size() < warmUps + plan.rounds()) {
            Latency turn = openLoop.measure(ArrivalProcess.POISSON, perSecond, plan.turn());
            turns.add(turn);
            run.progress(Comparison.label(turns.size() - 1, warmUps, plan.rounds()) + ", half load: " + turn.inWords());
        }
        Latency latency = Latency.medianOf(turns.subList(warmUps, turns.size()));
        latency.report(run, subject);
        run.report("p99 over p50", latency.p99Micros() / latency.medianMicros(), "x");
    }
}
