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

/** Writes to a key-value store of three replicas, built on Rookery and on each peer. */
public final class PeersSuite implements Suite {
    static final int MAX_WINDOW = 16_384;

    private static final Contest.Plan FULL =
            new Contest.Plan(Duration.ofSeconds(3), List.of(256, 1024, 4096, MAX_WINDOW), 4, 2, 5);
    private static final Contest.Plan QUICK =
            new Contest.Plan(Duration.ofMillis(1500), List.of(1024, 4096, MAX_WINDOW), 3, 1, 3);

    private static final List<Integer> VALUE_BYTES = List.of(100);

    private final List<Subject> subjects = List.of(new RookeryOnBftSmart(), new PlainBftSmart());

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
        return VALUE_BYTES.stream().map(bytes -> "put-" + bytes + "B").toList();
    }

    @Override
    public void run(Run run) throws Exception {
        run(run, run.quick() ? QUICK : FULL);
    }

    void run(Run run, Contest.Plan plan) throws Exception {
        int valueBytes = VALUE_BYTES.get(cases().indexOf(run.caseName()));
        Lab.run(lab -> {
            List<SubjectJvm> jvms = new ArrayList<>();
            Map<String, Contest.Contestant> contestants = new LinkedHashMap<>();
            for (Subject subject : subjects) {
                run.progress("starting " + subject.name());
                SubjectJvm jvm = SubjectJvm.start(lab, subject, valueBytes);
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
