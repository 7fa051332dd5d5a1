package dev.rookery;

import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.Counters.Add;
import dev.rookery.Counters.Get;
import dev.rookery.Poison.AddThenHook;
import dev.rookery.Poison.AddThenRecurse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a command whose handler throws an {@link Error}. */
@Execution(CONCURRENT)
class PoisonCommandTest {
    private static final List<String> KEY = List.of("k0");

    record Create() implements Command<Void> {}

    static final class Unrestorable extends PRObject {
        @Override
        protected Runnable prepareUndo() {
            return () -> {
                throw new OutOfMemoryError("while undoing");
            };
        }
    }

    @TempDir
    Path data;

    private final Map<String, Runnable> hooks = new ConcurrentHashMap<>();

    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void itFailsAlikeEverywhereAndItsWritesAreUndone(String engine) {
        try (DurableCluster cluster = start(engine, 3);
                Client client = cluster.client().followerReads(true).connect()) {
            client.call(new Add("k0", 5));
            assertFailsWith(StackOverflowError.class, client.submit(new AddThenRecurse(KEY)));
            assertFailsWith(StackOverflowError.class, client.submit(new Poison.ReadThenRecurse("k0")));
            assertFailsWith(OutOfMemoryError.class, client.submit(new Counters.Crash()));
            assertThat(client.call(new Get("k0"))).isEqualTo(5);
            client.call(new Poison.Arm("k0"));
            eventually(() -> client.call(new Get("k0")) == 15);
            cluster.awaitAgreement();
        }
    }

    @Test
    void itFailsAgainWhenTheLogIsReplayed() {
        try (DurableCluster cluster = start("raft", 1);
                Client client = cluster.client().connect()) {
            assertFailsWith(StackOverflowError.class, client.submit(new AddThenRecurse(KEY)));
            client.call(new Add("k0", 5));
            cluster.stop("p0r0");
            cluster.start("p0r0");
            assertThat(client.call(new Get("k0"))).isEqualTo(5);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anErrorAtOneReplicaAloneDoesNotFailIt(boolean atLeader) {
        try (DurableCluster cluster = start("raft", 3);
                Client client = cluster.client().connect()) {
            String victim = atLeader ? cluster.leader(0) : cluster.follower(0);
            hooks.put(victim, () -> {
                hooks.remove(victim);
                throw new OutOfMemoryError("once");
            });
            client.call(new AddThenHook(KEY));
            cluster.awaitAgreement();
            assertThat(hooks).isEmpty();
            assertThat(client.call(new Get("k0"))).isEqualTo(1);
        }
    }

    @Test
    void aReplicaThatCannotRunWhatTheOthersHaveRunStops() {
        try (DurableCluster cluster = start("raft", 3);
                Client client = cluster.client().connect()) {
            String victim = cluster.follower(0);
            hooks.put(victim, () -> {
                throw new NoClassDefFoundError("missing");
            });
            client.call(new AddThenHook(KEY));
            assertThat(failureOf(cluster.server(victim).stopped()))
                    .hasMessageContainingAll("AddThenHook", "other replicas have run", "missing");
            assertThat(client.call(new Get("k0"))).isEqualTo(1);
        }
    }

    @Test
    void oneThatWasAcknowledgedIsNeverFailedButIsNamedWhileOtherKeysAreServed() {
        try (DurableCluster cluster = start("raft", 1);
                Client client = cluster.client().connect()) {
            client.call(new AddThenHook(KEY));
            cluster.stop("p0r0");
            hooks.put("p0r0", () -> {
                throw new OutOfMemoryError("since the restart");
            });
            cluster.start("p0r0");
            eventually(() -> String.valueOf(cluster.status("p0r0").problem()).contains("cannot be failed"));
            assertThat(cluster.status("p0r0").problem()).contains("AddThenHook", "k0", "since the restart");
            assertThat(client.call(new Add("k1", 1))).isEqualTo(1);

            cluster.stop("p0r0");
            hooks.clear();
            cluster.start("p0r0");
            assertThat(client.call(new Get("k0"))).isEqualTo(1);
        }
    }

    @Test
    void anErrorWhileItIsUndoneStopsTheReplica() {
        class Fragile extends StateMachine {
            Fragile() {
                stores(Unrestorable.class);
                onVoid(Create.class, create -> put("k0", new Unrestorable()));
                on(Add.class, add -> {
                    write(Unrestorable.class, add.key());
                    throw new ArithmeticException();
                });
            }
        }
        try (DurableCluster cluster = DurableCluster.start(data, 1, 1, node -> new Fragile());
                Client client = cluster.client().connect()) {
            client.call(new Create());
            CompletableFuture<Long> call = client.submit(new Add("k0", 1));
            assertThat(failureOf(cluster.server("p0r0").stopped())).hasMessageContaining("could not be undone");
            assertThat(call).isNotCompleted();
        }
    }

    private DurableCluster start(String engine, int replicas) {
        return new DurableCluster(
                        DurableCluster.settings(data, 1, replicas)
                                .engine(engine)
                                .build(),
                        node -> new Poison(
                                () -> hooks.getOrDefault(node, () -> {}).run()))
                .startAll();
    }

    private static void assertFailsWith(Class<? extends Error> error, CompletableFuture<?> call) {
        assertThat(failureOf(call))
                .isInstanceOfSatisfying(
                        CommandFailedException.class,
                        failure -> assertThat(failure.exceptionClass()).isEqualTo(error.getName()));
    }
}
