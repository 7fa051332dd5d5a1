package dev.rookery.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * The processor time of a replica's sequencer thread for each command, while workers run the commands. No number of
 * cores lifts a partition above the inverse of that time.
 */
final class SequencerCase {
    private static final int OUTSTANDING = 4096;

    private record Turn(double leaderMicros, double followerMicros, double percentOnWorkers, double perSecond) {}

    private SequencerCase() {}

    static void measure(CaseRun run, SyncedPutsCase.Plan plan, int valueBytes) throws Exception {
        ChildProcessGroup.run(children -> {
            StoreSubject subject = new CostlyPutsSubject();
            run.progress("starting " + subject.name());
            SubjectJvm jvm = SubjectJvm.start(
                    children, subject, SubjectJvm.Setup.of(run.state(), valueBytes, valueBytes, false));
            jvm.fill(valueBytes);
            plan.warmUp().run(run, jvm, List.of(OUTSTANDING, OUTSTANDING, OUTSTANDING));
            List<Turn> turns = new ArrayList<>();
            for (int round = 0; round < plan.rounds(); round++) {
                Turn turn = turn(jvm, plan.turn());
                turns.add(turn);
                run.progress(String.format(
                        Locale.ROOT,
                        "%s: %.2f us at the leader, %.2f us at a follower",
                        Comparison.label(round, 0, plan.rounds()),
                        turn.leaderMicros(),
                        turn.followerMicros()));
            }
            jvm.check();
            report(run, "leader", median(turns, Turn::leaderMicros));
            report(run, "follower", median(turns, Turn::followerMicros));
            run.report(subject.name(), median(turns, Turn::percentOnWorkers), "% of commands on workers");
            run.report(subject.name(), median(turns, Turn::perSecond), "commands/s");
        });
    }

    private static Turn turn(SubjectJvm jvm, Duration duration) throws InterruptedException {
        Map<String, Long> before = jvm.counters();
        double perSecond = jvm.turn(OUTSTANDING, duration).perSecond();
        Map<String, Long> after = jvm.counters();
        ToDoubleFunction<String> rise = name -> requireNonNull(after.get(name)) - requireNonNull(before.get(name));
        double executions = rise.applyAsDouble(CostlyPutsSubject.EXECUTIONS);
        double commands = executions / ReplicaResources.REPLICAS;
        return new Turn(
                rise.applyAsDouble(CostlyPutsSubject.LEADER_NANOS) / 1e3 / commands,
                rise.applyAsDouble(CostlyPutsSubject.FOLLOWERS_NANOS)
                        / 1e3
                        / commands
                        / (ReplicaResources.REPLICAS - 1),
                100 * rise.applyAsDouble(CostlyPutsSubject.ON_WORKERS) / executions,
                perSecond);
    }

    private static void report(CaseRun run, String role, double micros) {
        run.report(role, micros, "us of the sequencer for a command");
        run.report(role, 1e6 / micros, "commands/s at most");
    }

    private static double median(List<Turn> turns, ToDoubleFunction<Turn> figure) {
        return Comparison.median(turns.stream().mapToDouble(figure).toArray());
    }
}
