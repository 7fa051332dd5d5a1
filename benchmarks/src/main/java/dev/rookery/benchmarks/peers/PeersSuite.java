package dev.rookery.benchmarks.peers;

import dev.rookery.apps.App;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.peers.bftsmart.PlainBftSmart;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.benchmarks.services.ServicesSuite;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Rookery beside its peers, its bare engines and sequential execution; and Volery beside ZooKeeper. */
public final class PeersSuite implements Suite {
    private static final PeerComparison.Plan FULL = new PeerComparison.Plan(Duration.ofSeconds(2), 6, 1, 5);
    private static final PeerComparison.Plan QUICK = new PeerComparison.Plan(Duration.ofSeconds(1), 6, 1, 5);
    private static final int VALUE_BYTES = 100;
    private static final String PUT = "put-" + VALUE_BYTES + "B";
    private static final String GET = "get-" + VALUE_BYTES + "B";

    private static final List<String> COSTLY = List.of(App.AUTHKV.id(), App.COIN.id());
    private static final List<String> NOT_QUICK =
            List.of(GET, "setData-100B", "setData-10000B", VoleryVsZooKeeper.MIXES, MillionNodes.CASE);
    private static final List<StoreSubject> SUBJECTS = List.of(
            new RookerySubject("bft-smart"),
            new PlainBftSmart(),
            new RookerySubject("raft"),
            new PlainRatis(),
            new PlainZooKeeper());

    @Override
    public String name() {
        return "peers";
    }

    @Override
    public String description() {
        return "Replicated writes on Rookery and on other systems, side by side.";
    }

    @Override
    public List<String> cases() {
        return Stream.of(
                        List.of(PUT, GET),
                        EngineLimitCase.CASES,
                        COSTLY,
                        VoleryVsZooKeeper.CALLS,
                        List.of(VoleryVsZooKeeper.MIXES, MillionNodes.CASE))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<String> quickCases() {
        return cases().stream().filter(name -> !NOT_QUICK.contains(name)).toList();
    }

    @Override
    public void run(CaseRun run) throws Exception {
        PeerComparison.Plan plan = run.quick() ? QUICK : FULL;
        if (run.caseName().equals(GET)) {
            ReadPaths.compare(run, VALUE_BYTES, plan.turn(), plan.warmUpSweeps() / 2, plan.rounds());
        } else if (EngineLimitCase.CASES.contains(run.caseName())) {
            EngineLimitCase.compare(run, plan);
        } else if (COSTLY.contains(run.caseName())) {
            ServicesSuite.compare(run, List.of(SchedulerKind.SEQUENTIAL, ServicesSuite.defaultScheduler()));
        } else if (VoleryVsZooKeeper.CALLS.contains(run.caseName())) {
            VoleryVsZooKeeper.compareCalls(run);
        } else if (run.caseName().equals(VoleryVsZooKeeper.MIXES)) {
            VoleryVsZooKeeper.compareMixes(run);
        } else if (run.caseName().equals(MillionNodes.CASE)) {
            MillionNodes.measure(run);
        } else {
            compare(run, plan, RookerySubject.WINDOWS, SUBJECTS);
        }
    }

    static void compare(CaseRun run, PeerComparison.Plan plan, List<Integer> windows, List<StoreSubject> subjects)
            throws Exception {

        ChildProcessGroup.run(children -> {
            List<SubjectJvm> jvms = new ArrayList<>();
            PeerComparison peers = new PeerComparison(run, plan);
            for (StoreSubject subject : subjects) {
                run.progress("starting " + subject.name());
                SubjectJvm jvm = SubjectJvm.start(children, subject, VALUE_BYTES);
                jvms.add(jvm);
                peers.addSubject(subject.name(), windows, jvm::writesPerSecond);
            }
            peers.compare();
            for (SubjectJvm jvm : jvms) {
                jvm.check();
            }
        });
    }
}
