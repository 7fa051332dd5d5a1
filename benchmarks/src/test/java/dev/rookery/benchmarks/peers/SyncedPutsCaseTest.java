package dev.rookery.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.StoreKind;
import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.StateOptions;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.peers.aeron.AeronSubject;
import dev.rookery.benchmarks.peers.jraft.JRaftSubject;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A case fails unless each subject keeps a write and its replicas agree, so these tests check that too. */
@Execution(ExecutionMode.CONCURRENT)
class SyncedPutsCaseTest {
    private static final Duration TURN = Duration.ofMillis(20);
    private static final SyncedPutsCase.Plan PLAN = new SyncedPutsCase.Plan(new WarmUp(TURN, Duration.ZERO), TURN, 1);

    private final List<BenchmarkResult> results = new ArrayList<>();
    private final CaseRun run = new CaseRun(
            "peers",
            "synced",
            true,
            null,
            new StateOptions(StoreKind.MEMORY, OptionalLong.of(256 << 20), OptionalInt.of(100), OptionalInt.empty()),
            results::add,
            line -> {});

    @Test
    void aeronTakesWritesInEachModeAndAboveItsFrameSize() throws Exception {
        StoreSubject aeron = new AeronSubject();
        ChildProcessGroup.run(children -> {
            SubjectJvm jvm = SubjectJvm.start(children, aeron, SubjectJvm.Setup.of(run.state(), 100, 100, false));
            jvm.fill(10_000);
            for (String mode : aeron.modes()) {
                jvm.use(mode);
                assertThat(jvm.writesPerSecond(8, TURN)).isPositive();
            }
            jvm.check();
        });
    }

    @Test
    void rookeryAndJRaftAreComparedOverDelayedLinks() throws Exception {
        SyncedPutsCase.compare(
                run,
                PLAN,
                List.of(new SyncedPutsCase.Series(100, List.of(4))),
                List.of(new RookerySubject("raft"), new JRaftSubject()),
                Duration.ofMillis(10));

        double rookery = figure("rookery-raft, 100 B, 4 open", "commands/s");
        double peer = figure("jraft-batched, 100 B, 4 open", "commands/s");
        assertThat(figure("100 B, 4 open", "x the faster peer")).isPositive().isEqualTo(rookery / peer);
        assertThat(figure("100 B, equal load", "commands/s offered")).isEqualTo(Math.min(rookery, peer) / 2);
        assertThat(figure("jraft-batched, 100 B, equal load, p99", "us")).isGreaterThan(20_000);
    }

    private double figure(String subject, String unit) {
        return results.stream()
                .filter(result ->
                        result.subject().equals(subject) && result.unit().equals(unit))
                .findFirst()
                .orElseThrow()
                .value();
    }
}
