package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.load.Subject;
import dev.rookery.benchmarks.peers.bftsmart.PlainBftSmart;
import dev.rookery.benchmarks.process.Lab;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes to a key-value store of three replicas, built on Rookery and on each peer; and Volery beside ZooKeeper. */
public final class PeersSuite implements Suite {
    static final int MAX_WINDOW = 16_384;

    private static final Contest.Plan FULL =
            new Contest.Plan(Duration.ofSeconds(2), List.of(256, 1024, 4096, MAX_WINDOW), 4, 1, 5);
    private static final Contest.Plan QUICK =
            new Contest.Plan(Duration.ofMillis(1500), List.of(1024, 4096, MAX_WINDOW), 3, 1, 3);

    private static final int VALUE_BYTES = 100;
    private static final String PUT = "put-" + VALUE_BYTES + "B";
    private static final String GET = "get-" + VALUE_BYTES + "B";

    private static final List<Subject> SUBJECTS = List.of(
            new Rookery.OnBftSmart(),
            new PlainBftSmart(),
            new Rookery.OnRaft(),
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
        return Stream.of(List.of(PUT, GET), Coordination.CALLS, List.of(Coordination.MIXES, MillionNodes.CASE))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void run(Run run) throws Exception {
        Contest.Plan plan = run.quick() ? QUICK : FULL;
        if (run.caseName().equals(GET)) {
            ReadPaths.compare(run, VALUE_BYTES, plan.turn(), plan.warmUpSweeps(), plan.rounds());
        } else if (Coordination.CALLS.contains(run.caseName())) {
            Coordination.compareCalls(run);
        } else if (run.caseName().equals(Coordination.MIXES)) {
            Coordination.compareMixes(run);
        } else if (run.caseName().equals(MillionNodes.CASE)) {
            MillionNodes.measure(run);
        } else {
            compare(run, plan, SUBJECTS);
        }
    }

    static void compare(Run run, Contest.Plan plan, List<Subject> subjects) throws Exception {

        Lab.run(lab -> {
            List<SubjectJvm> jvms = new ArrayList<>();
            Map<String, Contest.Contestant> contestants = new LinkedHashMap<>();
            for (Subject subject : subjects) {
                run.progress("starting " + subject.name());
                SubjectJvm jvm = SubjectJvm.start(lab, subject, VALUE_BYTES);
                jvm.check();
                jvms.add(jvm);
                contestants.put(subject.name(), jvm::writesPerSecond);
            }
            new Contest(run, plan, contestants).hold();
            for (SubjectJvm jvm : jvms) {
                jvm.check();
            }
        });
    }
}
