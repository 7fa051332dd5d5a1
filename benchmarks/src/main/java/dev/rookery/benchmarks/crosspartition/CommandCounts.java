package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Execution;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.internal.simulator.Scenario;
import dev.rookery.internal.simulator.SimulationRun;
import dev.rookery.internal.simulator.Traffic;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** The log entries, frames, messages and bytes of one command of Genepi's workload, as the simulator counts them. */
final class CommandCounts {
    /** A command ends within two milliseconds, so that no delayed entry comes before its reply. */
    private static final Scenario.Pace PACE = new Scenario.Pace(50, 100, 2, 64 << 10);

    private static final int CAPACITY = 16_384;
    private static final int KEYS = 1000;
    private static final int USERS = 64;
    private static final int CALLS = 40;
    private static final List<Duration> PAUSES = List.of(Duration.ofMillis(100), Duration.ofMillis(10));

    private record Subject(String name, Execution execution, GenepiWorkload mix) {}

    private static final List<Subject> SUBJECTS = List.of(
            new Subject("one partition", Execution.EXCHANGE, new GenepiWorkload(false, 0, 2)),
            new Subject("independent", Execution.EXCHANGE, new GenepiWorkload(true, 100, 2)),
            new Subject("exchange", Execution.EXCHANGE, new GenepiWorkload(false, 100, 2)),
            new Subject("borrow", Execution.BORROW, new GenepiWorkload(false, 100, 2)));

    private CommandCounts() {}

    static void measure(CaseRun run, CrossPartitionSizes sizes) {
        for (Subject subject : SUBJECTS) {
            for (Duration pause : PAUSES) {
                Traffic traffic = count(subject, CALLS, pause);
                String name = subject.name() + ", " + pause.toMillis() + " ms apart";
                run.report(name + ", log", traffic.entries() / (double) CALLS, "entries");
                if (pause.equals(PAUSES.get(0))) {
                    run.report(name + ", log until the reply", traffic.entriesUntilReply() / (double) CALLS, "entries");
                }
            }
            int commands = sizes.outstanding();
            report(run, subject.name() + ", " + USERS + " open", count(subject, commands, Duration.ZERO), commands);
        }
    }

    private static void report(CaseRun run, String subject, Traffic traffic, double commands) {
        run.report(subject + ", log", traffic.entries() / commands, "entries");
        run.report(subject + ", log size", traffic.entryBytes() / commands, "bytes");
        if (traffic.frames() > 0) {
            run.report(subject + ", frames", traffic.frames() / commands, "frames");
            run.report(subject + ", messages", traffic.messages() / commands, "messages");
            run.report(subject + ", size of frames", traffic.frameBytes() / commands, "bytes");
        }
    }

    private static Traffic count(Subject subject, int commands, Duration pause) {
        ClusterConfig config = ClusterConfig.builder()
                .engine("bft-smart")
                .execution(subject.execution())
                .workers(1)
                .nodes(Scenario.nodes(2, 1))
                .build();
        Scenario scenario = new Scenario(1, config, PACE, CAPACITY, 1, USERS, commands, 0);
        return SimulationRun.traffic(scenario, CounterService::new, new Users(subject.mix()), pause);
    }

    private record Users(GenepiWorkload mix) implements Workload {
        /** Makes all keys, and then opens the links between the partitions. */
        @Override
        public List<Command<?>> setUp() {
            RandomGenerator random = new SplittableRandom(0);
            return IntStream.range(0, 4)
                    .<Command<?>>mapToObj(i -> i < 2 ? fill(i) : mix.draw(random, 2, KEYS))
                    .toList();
        }

        @Override
        public int users() {
            return USERS;
        }

        @Override
        public User user(int index, long seed) {
            RandomGenerator random = new SplittableRandom(seed * USERS + index);
            return () -> mix.draw(random, 2, KEYS);
        }

        private static Command<?> fill(int partition) {
            return new CounterService.Update(IntStream.range(0, KEYS)
                    .mapToObj(number -> Testbed.key(partition, number))
                    .toList());
        }
    }
}
