package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.scheduling.Footprint;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two versions of one service: the second adds a field and a command. */
@SuppressWarnings("SameNameButDifferent") // That makes them two versions of one stored class.
class RollingUpgradeTest {
    record Deposit(String key, long cents) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Label(String key, String label) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    static final class First extends StateMachine {
        static final class Account extends PRObject {
            long cents;
        }

        First() {
            stores(Account.class);
            on(Deposit.class, deposit -> write(Account.class, deposit.key()).cents += deposit.cents());
        }
    }

    static final class Second extends StateMachine {
        static final class Account extends PRObject {
            long cents;
            String label = "none";
        }

        Second() {
            stores(Account.class);
            on(Deposit.class, deposit -> write(Account.class, deposit.key()).cents += deposit.cents());
            on(Label.class, label -> {
                Account account = write(Account.class, label.key());
                String before = account.label + " " + account.cents;
                account.label = label.label();
                return before;
            });
        }
    }

    @TempDir
    Path data;

    private final Set<String> upgraded = ConcurrentHashMap.newKeySet();

    @ParameterizedTest
    @Execution(CONCURRENT)
    @ValueSource(strings = {"raft", "bft-smart"})
    void aServiceThatGainsAFieldAndACommandRollsOutUnderLoad(String engine) {
        ClusterConfig config = DurableCluster.settings(data, 1, 3)
                .engine(engine)
                .snapshotAfterBytes(1 << 10)
                .build();
        try (DurableCluster cluster = new DurableCluster(config, this::versionOf).startAll();
                Client client = cluster.client().connect()) {
            assertThatThrownBy(() -> client.call(new Label("a", "early"))).isInstanceOf(NotRunException.class);
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Long> deposits = CompletableFuture.supplyAsync(
                    () -> {
                        long count = 0;
                        while (!done.get()) {
                            assertThat(client.call(new Deposit("a", 1))).isEqualTo(++count);
                        }
                        return count;
                    },
                    task -> new Thread(task).start());

            for (Node node : config.nodes()) {
                cluster.stop(node.name());
                upgraded.add(node.name());
                cluster.start(node.name());
                cluster.awaitReady();
                client.call(new Deposit("b", 1));
            }
            done.set(true);

            assertThat(deposits).succeedsWithin(Clusters.PATIENCE);
            assertThat(client.call(new Label("a", "savings"))).isEqualTo("none " + deposits.join());
            cluster.awaitAgreement();
        }
    }

    static final class Timed extends StateMachine {
        record Arm() implements Command<Void> {}

        @WireName("Ring")
        record OldRing() implements Command<Void> {}

        @WireName("Ring")
        record NewRing(int times) implements Command<Void> {}

        Timed(Command<Void> ring) {
            accepts(ring instanceof OldRing ? OldRing.class : NewRing.class);
            onVoid(Arm.class, arm -> setTimer("k", "t", Instant.EPOCH, ring));
        }
    }

    @Test
    void aTimerThatTheOldVersionStoredIsTheSameAsTheNewOnesOnceLoadedAndOneOfAnUnknownCommandIsRefused() {
        CommandExecutor old = new CommandExecutor(new Timed(new Timed.OldRing()), new SizeLimits(1 << 20));
        CommandExecutor next = new CommandExecutor(new Timed(new Timed.NewRing(0)), new SizeLimits(1 << 20));
        assertThat(timerOf(old)).isNotEqualTo(timerOf(next));

        assertThat(next.objects().restore("k", Timer.PREFIX, timerOf(old), EncodingOrigin.STORAGE))
                .isEqualTo(timerOf(next));
        assertThatThrownBy(() -> new CommandExecutor(new First(), new SizeLimits(1 << 20))
                        .objects()
                        .restore("k", Timer.PREFIX, timerOf(old), EncodingOrigin.STORAGE))
                .hasMessageContaining("lacks the command \"Ring\"");
    }

    private static ByteSlice timerOf(CommandExecutor executor) {
        ObjectStore store = new ObjectStore();
        LocalView view = new LocalView(store);
        executor.execute(
                new Invocation(CommandType.of(Timed.Arm.class).envelope(new Timed.Arm()), 0, 0, Invocation.NO_CALLER),
                view);
        view.commit();
        List<ByteSlice> objects = new ArrayList<>();
        store.reader().forEach((key, name, encoded) -> objects.add(encoded));
        return objects.get(0);
    }

    private StateMachine versionOf(String node) {
        return upgraded.contains(node) ? new Second() : new First();
    }
}
