package dev.rookery.benchmarks.peers;

import dev.rookery.apps.App;
import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.load.Subject;
import dev.rookery.benchmarks.peers.bftsmart.PlainBftSmart;
import dev.rookery.benchmarks.process.Lab;
import dev.rookery.benchmarks.services.ServicesSuite;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Rookery beside its peers, its bare engines and sequential execution; and Volery beside ZooKeeper. */
public final class PeersSuite implements Suite {
    private static final Contest.Plan FULL = new Contest.Plan(Duration.ofSeconds(2), 6, 1, 5);
    private static final Contest.Plan QUICK = new Contest.Plan(Duration.ofSeconds(1), 6, 1, 5);
    private static final int VALUE_BYTES = 100;
    private static final String PUT = "put-" + VALUE_BYTES + "B";
    private static final String GET = "get-" + VALUE_BYTES + "B";

    private static final List<String> COSTLY = List.of(App.AUTHKV.id(), App.COIN.id());
    private static final List<String> NOT_QUICK =
            List.of(GET, "setData-100B", "setData-10000B", Coordination.MIXES, MillionNodes.CASE);
    private static final List<Subject> SUBJECTS = List.of(
            new Rookery("bft-smart"), new PlainBftSmart(), new Rookery("raft"), new PlainRatis(), new PlainZooKeeper());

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
                        Limit.CASES,
                        COSTLY,
                        Coordination.CALLS,
                        List.of(Coordination.MIXES, MillionNodes.CASE))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<String> quickCases() {
        return cases().stream().filter(name -> !NOT_QUICK.contains(name)).toList();
    }

    @Override
    public void run(Run run) throws Exception {
        Contest.Plan plan = run.quick() ? QUICK : FULL;
        if (run.caseName().equals(GET)) {
            ReadPaths.compare(run, VALUE_BYTES, plan.turn(), plan.warmUpSweeps() / 2, plan.rounds());
        } else if (Limit.CASES.contains(run.caseName())) {
            Limit.compare(run, plan);
        } else if (COSTLY.contains(run.caseName())) {
            ServicesSuite.compare(run, List.of(SchedulerKind.SEQUENTIAL, ServicesSuite.defaultScheduler()));
        } else if (Coordination.CALLS.contains(run.caseName())) {
            Coordination.compareCalls(run);
        } else if (run.caseName().equals(Coordination.MIXES)) {
            Coordination.compareMixes(run);
        } else if (run.caseName().equals(MillionNodes.CASE)) {
            MillionNodes.measure(run);
        } else {
            compare(run, plan, Rookery.WINDOWS, SUBJECTS);
        }
    }

    static void compare(Run run, Contest.Plan plan, List<Integer> windows, List<Subject> subjects) throws Exception {

        Lab.run(lab -> {
            List<SubjectJvm> jvms = new ArrayList<>();
            Contest contest = new Contest(run, plan);
            for (Subject subject : subjects) {
                run.progress("starting " + subject.name());
                SubjectJvm jvm = SubjectJvm.start(lab, subject, VALUE_BYTES);
                jvms.add(jvm);
                contest.enter(subject.name(), windows, jvm::writesPerSecond);
            }
            contest.hold();
            for (SubjectJvm jvm : jvms) {
                jvm.check();
            }
        });
    }
}
