package dev.rookery.apps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.LocalCluster;
import dev.rookery.NotRunException;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackupTest {
    private static final int ACCOUNTS = 12;
    private static final String EVERYWHERE = "rates";

    static final class Purse extends PRObject {
        long cents;
        byte[] notes = {};
    }

    record Move(String from, String to) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    record Fill(String key, String name, int bytes) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Later(long millis, Move move) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return move.footprint();
        }
    }

    record Balances(List<String> keys) implements Command<List<Long>> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }
    }

    static final class Purses extends StateMachine {
        Purses() {
            stores(Purse.class);
            onVoid(Move.class, move -> {
                write(Purse.class, move.from()).cents--;
                write(Purse.class, move.to()).cents++;
            });
            on(Fill.class, fill -> {
                Purse purse = write(Purse.class, fill.key(), fill.name());
                int before = purse.notes.length;
                purse.notes = new byte[fill.bytes()];
                return before;
            });
            onVoid(
                    Later.class,
                    later -> setTimer(later.move().from(), "t", now().plusMillis(later.millis()), later.move()));
            on(
                    Balances.class,
                    balances -> balances.keys().stream()
                            .map(key -> read(Purse.class, key))
                            .map(purse -> purse == null ? 0 : purse.cents)
                            .toList());
        }

        @Override
        public PartitioningOracle oracle() {
            return new PartitioningOracle() {
                @Override
                public int slot(String key) {
                    if (isEverywhere(key)) {
                        throw new IllegalArgumentException("The key has no slot.");
                    }
                    return key.hashCode();
                }

                @Override
                public boolean isEverywhere(String key) {
                    return key.equals(EVERYWHERE);
                }
            };
        }
    }

    @TempDir
    Path directory;

    private final List<String> accounts =
            IntStream.range(0, ACCOUNTS).mapToObj(i -> "a" + i).toList();

    @ParameterizedTest
    @CsvSource({"raft, 2, bft-smart, 3", "bft-smart, 3, raft, 1"})
    void aCutTakenUnderLoadIsConsistentOnAnotherEngineAndNumberOfPartitions(
            String fromEngine, int fromPartitions, String toEngine, int toPartitions) {
        Path file = directory.resolve("backup");
        long acknowledged;
        try (LocalCluster source = start(fromEngine, fromPartitions);
                Client client = source.client()) {
            client.call(new Fill(EVERYWHERE, "", 7));
            client.call(new Fill("large", "scan", 3 << 20));
            AtomicBoolean done = new AtomicBoolean();
            AtomicLong moved = new AtomicLong();
            List<CompletableFuture<Void>> load = IntStream.range(0, 16)
                    .mapToObj(user -> keepMoving(client, new Random(user), done, moved))
                    .toList();
            await().atMost(Duration.ofMinutes(1)).until(() -> moved.get() > 100);
            acknowledged = moved.get();

            assertThat(Admin.of(source.config()).backup(file)).isEqualTo(ACCOUNTS + 3);

            done.set(true);
            load.forEach(CompletableFuture::join);
        }
        try (LocalCluster target = start(toEngine, toPartitions);
                Client client = target.client()) {
            assertThat(Admin.of(target.config()).restore(file, new Purses())).isEqualTo(ACCOUNTS + 3);

            long paid = client.call(new Balances(accounts)).stream()
                    .mapToLong(cents -> cents)
                    .sum();
            assertThat(paid).isGreaterThanOrEqualTo(acknowledged);
            assertThat(client.call(new Balances(List.of("bank")))).containsExactly(-paid);
            assertThat(client.call(new Fill("large", "scan", 0))).isEqualTo(3 << 20);
            assertThat(client.call(new Fill(EVERYWHERE, "", 0))).isEqualTo(7);
            assertThatThrownBy(() -> Admin.of(target.config()).restore(file, new Purses()))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("not empty");
        }
    }

    @Test
    void aRestoreThatBreaksOffKeepsClientsAndTimersOutUntilItIsRunAgain() {
        Path file = directory.resolve("backup");
        try (LocalCluster source = start("bft-smart", 1);
                Client client = source.client()) {
            client.call(new Move("a", "b"));
            client.call(new Fill("large", "", 2 << 20));
            client.call(new Later(2000, new Move("a", "b")));
            Admin.of(source.config()).backup(file);
        }
        try (LocalCluster target = start("bft-smart", 2);
                Client client = target.client()) {
            // Its pieces are too large for the cluster.
            ClusterConfig mistaken =
                    target.config().toBuilder().maxCommandBytes(4 << 20).build();
            assertThatThrownBy(() -> Admin.of(mistaken).restore(file, new Purses()))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("run again");
            assertThatThrownBy(() -> client.call(new Balances(List.of("a"))))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("being restored");

            Admin.of(target.config()).restore(file, new Purses());

            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(client.call(new Balances(List.of("a", "b"))))
                            .containsExactly(-2L, 2L));
        }
    }

    @Test
    void aFileThatIsDamagedOrOfAnotherServiceIsRefusedBeforeTheClusterIsTouched() throws IOException {
        Path file = directory.resolve("backup");
        Admin admin;
        try (LocalCluster source = start("bft-smart", 1);
                Client client = source.client()) {
            client.call(new Move("a", "b"));
            admin = Admin.of(source.config());
            admin.backup(file);
        }
        assertThatThrownBy(() -> admin.backup(file)).hasMessageContaining("already exists");
        assertThatThrownBy(() -> admin.restore(file, App.KV.newService())).hasMessageContaining("another service");
        byte[] sound = Files.readAllBytes(file);
        for (int at = 0; at < sound.length; at++) {
            byte[] flipped = sound.clone();
            flipped[at] ^= 4;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, at))) {
                Files.write(file, damaged);

                assertThatThrownBy(() -> admin.restore(file, new Purses()))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(file.toString());
            }
        }
    }

    private CompletableFuture<Void> keepMoving(Client client, Random random, AtomicBoolean done, AtomicLong moved) {
        return CompletableFuture.runAsync(
                () -> {
                    accounts.forEach(account -> client.call(new Fill(account, "", 0)));
                    while (!done.get()) {
                        client.call(new Move("bank", accounts.get(random.nextInt(ACCOUNTS))));
                        moved.incrementAndGet();
                    }
                },
                task -> new Thread(task).start());
    }

    private static LocalCluster start(String engine, int partitions) {
        return LocalCluster.of(Purses::new)
                .partitions(partitions)
                .replicas(partitions == 2 ? 2 : 1)
                .configure(settings -> settings.engine(engine).workers(2))
                .start();
    }
}
