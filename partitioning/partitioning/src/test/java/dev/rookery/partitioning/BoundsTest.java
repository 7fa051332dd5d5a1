package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.Clusters;
import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.Encoded;
import dev.rookery.Independent;
import dev.rookery.LocalCluster;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What waits for another partition takes neither all memory nor all timers. */
class BoundsTest {
    private static final AtomicInteger ENCODINGS = new AtomicInteger();

    @Encoded(Padded.class)
    static final class Cell extends PRObject {
        int padding;
        int bumps;
    }

    static final class Padded implements Codec<Cell> {
        @Override
        public void write(Cell cell, DataOutput out) throws IOException {
            ENCODINGS.addAndGet(cell.padding > 0 ? 1 : 0);
            out.writeInt(cell.padding);
            out.writeInt(cell.bumps);
            out.write(new byte[cell.padding]);
        }

        @Override
        public Cell read(DataInput in) throws IOException {
            Cell cell = new Cell();
            cell.padding = in.readInt();
            cell.bumps = in.readInt();
            return cell;
        }
    }

    record Pad(String key, int bytes) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Look(String key, String other) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key, other);
        }
    }

    record Bump(String key, String other) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key, other);
        }
    }

    record Arm(Bump bump, int timers) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(bump.key());
        }
    }

    /** Its step on the other key waits for the test. */
    record Stall(String key, String other) implements Independent<Void, Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key, other);
        }

        @Override
        public Void combine(SortedMap<String, Void> parts) {
            return null;
        }
    }

    record Fetch(String key, int bytes) implements Command<byte[]> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    private final CompletableFuture<Void> stalled = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final AtomicInteger largeFetches = new AtomicInteger();

    final class Cells extends StateMachine {
        Cells() {
            onEachKey(Stall.class, (stall, key) -> {
                if (key.equals(stall.other())) {
                    return released.join();
                }
                stalled.complete(null);
                return null;
            });
            on(Fetch.class, fetch -> {
                largeFetches.addAndGet(fetch.bytes() > 0 ? 1 : 0);
                return new byte[fetch.bytes()];
            });
            stores(Cell.class);
            onVoid(Pad.class, pad -> write(Cell.class, pad.key()).padding = pad.bytes());
            on(
                    Look.class,
                    look -> Optional.ofNullable(read(Cell.class, look.key()))
                            .map(cell -> cell.bumps)
                            .orElse(0));
            on(Bump.class, bump -> ++write(Cell.class, bump.key()).bumps);
            onVoid(
                    Arm.class,
                    arm -> IntStream.range(0, arm.timers())
                            .forEach(i -> setTimer(arm.bump().key(), "t" + i, now(), arm.bump())));
        }

        @Override
        public PartitioningOracle oracle() {
            return Integer::parseInt;
        }
    }

    private final LocalCluster cluster =
            Clusters.of(Cells::new).partitions(2).replicas(1).start();
    private final Client client = Clusters.patientClient(cluster);

    @AfterEach
    void stop() {
        released.complete(null);
        client.close();
        cluster.close();
    }

    @Test
    void aLargeObjectIsSentNoFurtherAheadThanCommandsComplete() {
        IntStream.range(0, 100).forEach(i -> client.call(new Look("0", "0")));
        client.call(new Pad("0", 1 << 20));
        AtomicInteger done = new AtomicInteger();

        // Each of the two partitions encodes the object once for each run, to check that it is unchanged.
        List<CompletableFuture<Integer>> leads = Stream.generate(() -> client.submit(new Look("0", "1"))
                        .thenApply(bumps -> ENCODINGS.get() - 2 * done.incrementAndGet()))
                .limit(300)
                .toList();

        assertThat(leads).allMatch(lead -> lead.join() < 100);
    }

    @Test
    void resultsThatWaitForAnotherPartitionAreBoundedAndLeaveTheirSessionFree() {
        IntStream.range(0, 100).forEach(i -> client.call(new Fetch("0", 0)));
        CompletableFuture<Void> shared = client.submit(new Stall("0", "1"));
        stalled.join();

        List<CompletableFuture<Integer>> held = Stream.generate(
                        () -> client.submit(new Fetch("0", 1 << 20)).thenApply(bytes -> bytes.length))
                .limit(100)
                .toList();
        Clusters.eventually(() -> largeFetches.get() >= 16);

        assertThat(client.call(new Bump("2", "2"))).isEqualTo(1);
        assertThat(largeFetches).hasValueLessThan(20);
        released.complete(null);
        shared.join();
        assertThat(held).allMatch(size -> size.join() == 1 << 20);
    }

    @Test
    void timersThatWaitForAPartitionThatIsDownDoNotStopTheOthers() {
        cluster.crash("p1r0");
        client.call(new Arm(new Bump("0", "1"), 3000));

        client.call(new Arm(new Bump("2", "2"), 1));

        Clusters.eventually(() -> client.call(new Look("2", "2")) == 1);
    }

    @Test
    void moreSharedTimersThanMayWaitAtOnceAllFire() {
        client.call(new Arm(new Bump("0", "1"), 1500));

        Clusters.eventually(() -> client.call(new Look("0", "0")) == 1500);
    }

    @Test
    void aTimerWhoseCommandHasNoPlaceIsNotSet() {
        assertThatThrownBy(() -> client.call(new Arm(new Bump("0", "nowhere"), 1)))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining("nowhere");
    }
}
