package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static dev.rookery.partitioning.PartitionFaultsTest.timeOutOnceLogged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.ProxiedCluster;
import dev.rookery.Settling;
import dev.rookery.internal.testsupport.TcpProxy;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.scheduling.SchedulerKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partition 0 goes down with a command that partition 1 has placed, and more commands queue up than a scheduler holds. */
class CrowdingTest {
    private static final int FLOOD = 10_000;
    private static final Raise HOT = new Raise(List.of("1hot"));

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
            int connectionsAtStart = TcpProxy.connections(cluster.between(1, 0));
            cluster.between(1, 0).forEach(TcpProxy::cut);
            List<CompletableFuture<?>> waiting = new ArrayList<>();
            waiting.add(direct.submit(new Raise(List.of("0hot", "1hot", "1hasty"))));
            // Partition 1 has voted, and so has placed the command.
            eventually(() -> TcpProxy.connections(cluster.between(1, 0)) > connectionsAtStart);
            cluster.within(0).forEach(TcpProxy::cut);

            long timedOut = timeOutOnceLogged(cluster, new Raise(List.of("1hasty")), new Read(List.of("1free")));
            Stream.generate(() -> first.submit(HOT)).limit(FLOOD).forEach(waiting::add);
            Stream.generate(() -> second.submit(HOT)).limit(FLOOD).forEach(waiting::add);
            IntStream.range(0, FLOOD / 2)
                    .forEach(i -> waiting.add(third.submit(new Raise(List.of("0shared" + i, "1shared" + i)))));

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
            assertThat(direct.call(new Read(List.of("0hot", "1hot")))).containsExactly(1L, 1L + 2 * FLOOD);
            assertThat(direct.call(new Read(List.of("1hasty"))).get(0)).isBetween(2L, 1 + timedOut);
            assertThat(direct.call(new Read(List.of("0shared0", "1shared0", "0shared4999", "1shared4999"))))
                    .containsOnly(1L);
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
