package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.ProxiedCluster;
import dev.rookery.Proxy;
import dev.rookery.Settling;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partition 0 goes down with a command that partition 1 has placed, and more commands queue up than a scheduler holds. */
class CrowdingTest {
    private static final int FLOOD = 10_000;
    private static final Raise HOT = new Raise(List.of("1hot"));
    private static final Raise SHARED = new Raise(List.of("0shared", "1shared"));
    private static final Raise FREE = new Raise(List.of("1free"));

    @ParameterizedTest
    @CsvSource({"LATE, DELAYED_REPLY", "HYBRID, DELAYED_EXECUTION"})
    void commandsThatConflictWithNoneGoOnAndTheOthersCompleteOnceWhenThePartitionReturns(
            SchedulerKind scheduler, Settling settling) {
        try (ProxiedCluster cluster = ProxiedCluster.start(
                        2,
                        node -> new Registers(),
                        it -> it.scheduler(scheduler).settling(settling));
                Client first = roomy(cluster);
                Client second = roomy(cluster);
                Client third = roomy(cluster);
                Client direct = cluster.directClient().connect()) {
            cluster.between(1, 0).forEach(Proxy::cut);
            List<CompletableFuture<?>> waiting = new ArrayList<>();
            waiting.add(direct.submit(new Raise(List.of("0hot", "1hot", "1hasty"))));
            // Partition 1 has voted, and so has placed the command.
            eventually(() -> cluster.between(1, 0).stream().anyMatch(Proxy::wasCalled));
            cluster.within(0).forEach(Proxy::cut);

            try (Client hasty =
                    cluster.directClient().timeout(Duration.ofMillis(300)).connect()) {
                eventually(
                        () -> failureOf(hasty.submit(new Raise(List.of("1hasty")))) instanceof OutcomeUnknownException);
                eventually(() -> hasty.submit(new Read(List.of("1free")))
                        .handle((read, e) -> e == null)
                        .join());
            }
            Stream.generate(() -> first.submit(HOT)).limit(FLOOD).forEach(waiting::add);
            Stream.generate(() -> second.submit(HOT)).limit(FLOOD).forEach(waiting::add);
            Stream.generate(() -> third.submit(SHARED)).limit(FLOOD / 2).forEach(waiting::add);

            // Each of these follows a flood on its connection.
            long count = 0;
            for (Client client : List.of(first, second, third, direct)) {
                assertThat(client.call(FREE)).containsExactly(count++);
            }
            Stream.iterate(0, i -> i + 1)
                    .limit(64)
                    .map(i -> direct.submit(new Raise(List.of("1free" + i))))
                    .toList()
                    .forEach(call -> assertThat(call.join()).containsExactly(0L));
            assertThat(waiting).noneMatch(CompletableFuture::isDone);

            cluster.heal();
            waiting.forEach(CompletableFuture::join);
            assertThat(direct.call(new Read(List.of("0hot", "1hot", "0shared", "1shared", "1hasty"))))
                    .containsExactly(1L, 1L + 2 * FLOOD, FLOOD / 2L, FLOOD / 2L, 2L);
            cluster.awaitAgreement();
        }
    }

    /** It sends all to partition 1, and has seen how small the results are, so it lets a whole flood out. */
    private static Client roomy(ProxiedCluster cluster) {
        Client client =
                cluster.directClient().oracle(key -> 1).maxOpenCalls(16_384).connect();
        client.load(Stream.generate(() -> new Raise(List.of("1warm"))).limit(300), done -> {});
        return client;
    }
}
