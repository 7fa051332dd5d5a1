package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.PlacementKind;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.HandlerRunner;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.partitioning.Tallies.Add;
import dev.rookery.partitioning.Tallies.AddInTurn;
import dev.rookery.partitioning.Tallies.AddLater;
import dev.rookery.partitioning.Tallies.Remove;
import dev.rookery.partitioning.Tallies.Sum;
import dev.rookery.scheduling.Task;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedOracleTest {
    private static final String DONE = "null";

    private VirtualPartitions cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(), new Tallies());

    @ParameterizedTest
    @EnumSource(PlacementKind.class)
    void aSnapshotIsRefusedIfTheOraclePutsOneOfItsKeysElsewhere(PlacementKind placement) {
        for (Tallies changed : List.of(Tallies.with("0b", 1), Tallies.with("0b", Tallies.EVERYWHERE))) {
            cluster = new VirtualPartitions(placement, new Tallies(), new Tallies());
            cluster.call(new Add("0a", "0b", "1c"));

            assertStopsOn("0b", () -> cluster.load(0, changed));
        }
    }

    @ParameterizedTest
    @EnumSource(PlacementKind.class)
    void aSnapshotIsRefusedIfTheOracleThrowsForOneOfItsKeys(PlacementKind placement) {
        cluster = new VirtualPartitions(placement, Tallies.with("new", 0), Tallies.with("new", 0));
        cluster.call(new Add("new"));

        assertStopsOn("new", () -> cluster.load(0, new Tallies()));
    }

    @Test
    void anotherSlotOfTheSamePartitionMattersOnlyOnceThePlacementHasChanged() {
        cluster.call(new Add("0a"));
        cluster.replay(0, Tallies.with("0a", 2));
        cluster.load(0, Tallies.with("0a", 4));
        assertThat(cluster.call(new Sum("0a"))).isEqualTo("1");

        // The sample still has the key's first slot, which now leaves without the key.
        cluster.change(PlacementChange.Move.ofSlots(new TreeMap<>(Map.of(0, 1))));
        cluster.load(0, Tallies.with("0a", 4));
        cluster.call(new Add("0a"));
        assertThat(cluster.call(new Sum("0a"))).isEqualTo("2");
        assertStopsOn("0a", () -> cluster.load(0, Tallies.with("0a", 2)));
    }

    @Test
    void aKeyThatHasBeenDeletedMayGetAnotherSlot() {
        cluster.call(new Add("0a", "0b"));
        cluster.call(new Remove("0a"));

        cluster.load(0, Tallies.with("0a", 1));
        cluster.load(1, Tallies.with("0a", 1));

        assertThat(cluster.call(new Add("0a", "0b"))).isEqualTo(DONE);
        assertThat(cluster.replica(1).state().store().reader().has("0a")).isTrue();
    }

    @Test
    void aReplayStopsAtAWriteThatItsOraclePutsElsewhereAndTheEarlierOracleStillHasIt() {
        cluster.call(new Add("0a"));
        cluster.call(new Add("0b", "1b"));
        cluster.call(new AddLater("1b", "1timed"));

        assertStopsOn("0a", () -> cluster.replay(0, Tallies.with("0a", 1)));
        cluster.replay(0, new Tallies());
        assertStopsOn("1b", () -> cluster.replay(1, Tallies.with("1b", 0)));
        assertStopsOn("1timed", () -> cluster.replay(1, Tallies.with("1timed", 0)));
        cluster.replay(1, new Tallies());

        assertThat(cluster.call(new Sum("0a", "0b", "1b", "1timed"))).isEqualTo("4");
    }

    @Test
    void aKeyBeyondThoseThatTheLogListsIsCheckedToo() {
        List<String> keys = IntStream.rangeClosed(0, CommandSlots.MAX_LISTED)
                .mapToObj(i -> "0" + (100_000 + i))
                .toList();
        String last = keys.get(CommandSlots.MAX_LISTED);
        assertThat(cluster.call(new Add(keys))).isEqualTo(DONE);

        assertStopsOn(last, () -> cluster.replay(0, Tallies.with(last, 1)));
    }

    @Test
    void aReleaseMayExtendItsOracleToKeysThatWereOnlyReadOrRefused() {
        cluster.call(new Add("0a", "1a"));
        assertThat(cluster.call(new Add("new"))).contains("oracle cannot place");
        assertThat(cluster.call(new Sum("0unused"))).isEqualTo("0");
        assertThat(cluster.call(new Sum("0unused", "1a"))).isEqualTo("1");

        Map<String, Integer> extension = Map.of("new", 0, "0unused", 1);
        cluster.replay(0, new Tallies(1, 0, extension));
        cluster.replay(1, new Tallies(1, 0, extension));

        assertThat(cluster.call(new Sum("new", "0unused"))).isEqualTo("0");
        assertThat(cluster.call(new Add("new", "0unused"))).isEqualTo(DONE);
        assertThat(cluster.call(new Sum("new", "0unused", "0a", "1a"))).isEqualTo("4");
    }

    @Test
    void aCommandThatNoPartitionAcceptedDoesNotRunOnceTheOracleIsMended() {
        cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(), Tallies.with("1x", 0));
        assertThat(cluster.call(new Add("1x"))).startsWith("Not run").contains("same oracle");

        cluster.replay(1, new Tallies());

        assertThat(cluster.call(new Sum("1x"))).isEqualTo("0");
    }

    @Test
    void aCommandWhoseDestinationsDisagreeIsRefusedForGood() {
        cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(), Tallies.with("1x", 0));
        assertThat(cluster.call(new Add("0a", "1x"))).contains("partitions 0 and 1", "\"1x\"");
        assertThat(cluster.call(new Add("0a", "1a"))).isEqualTo(DONE);

        cluster.replay(1, new Tallies());
        cluster.replay(0, new Tallies());

        assertThat(cluster.call(new Sum("0a", "1a", "1x"))).isEqualTo("2");
    }

    @Test
    void aBuildThatWouldTakeAnotherPartitionsKeyIsNotActivatedUntilThatKeyIsGone() {
        cluster.call(new Add("0a", "1a"));

        cluster.load(1, new Tallies(1, 0, Map.of("0a", 1)));

        ReplicatedState state = cluster.replica(1).state();
        assertThat(state.activeBuild().id()).isNotEqualTo(state.executor().build());
        assertThat(cluster.replica(1).status().problem()).contains("\"0a\"", "partition 0 stores it");

        cluster.call(new Remove("0a"));
        assertThat(state.activeBuild().id()).isEqualTo(state.executor().build());
        assertThat(cluster.replica(1).status().problem()).isEmpty();
    }

    @Test
    void newPartitionsWithOneBuildAndTwoOraclesServeNobodyUntilTheyAgree() {
        cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(), new Tallies(0, 1, Map.of()));
        assertThat(cluster.call(new Add("0a"))).startsWith("Not run").contains("another oracle than partition 1");
        assertThat(cluster.replica(1).status().problem()).contains("p0r0, of the same build");

        cluster.replay(1, new Tallies());

        assertThat(cluster.call(new Add("0a"))).isEqualTo(DONE);
    }

    @Test
    void aReplicaStopsIfAMovedSlotBringsAKeyThatItsOraclePutsElsewhere() {
        cluster = new VirtualPartitions(PlacementKind.DYNAMIC, new Tallies(), new Tallies());
        cluster.call(new Add("0a", "0b", "2c"));
        cluster.change(new PlacementChange.Move(new TreeMap<>(Map.of(0, 1)), new TreeMap<>(Map.of("2c", 1))));

        cluster.load(1, new Tallies());
        assertThat(cluster.call(new Sum("0a", "0b", "2c"))).isEqualTo("3");
        assertStopsOn("2c", () -> cluster.replay(1, Tallies.with("2c", 4)));
        assertStopsOn("0b", () -> cluster.replay(1, Tallies.with("0b", 1)));
    }

    @Test
    void aLenderStopsAtAWriteOfAnUnlistedKeyThatItsOraclePutsElsewhere() {
        cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(1, 0, Map.of("0x", 1)), new Tallies());

        assertStopsOn("0x", () -> cluster.call(new Tallies.AddAny("0x")));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, Tallies.EVERYWHERE})
    void aStandbyStopsAtAnExclusiveCommandsWriteOfAnUnlistedKeyThatItsOraclePutsElsewhere(int slot) {
        cluster.replay(0, Tallies.with("0x", slot));

        replayExclusiveWriteOf("0y");
        assertThat(cluster.replica(0).state().store().reader().has("0y")).isTrue();

        assertStopsOn("0x", () -> replayExclusiveWriteOf("0x"));
        assertThat(cluster.replica(0).state().store().reader().has("0x")).isFalse();
    }

    @Test
    void aTimerWhoseCommandTheOraclesDisagreeOnBacksOffAndRunsOnceTheyAgree() {
        cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(), Tallies.with("1x", 0));
        cluster.call(new AddLater("0a", "1x"));
        long position = cluster.replica(1).position();
        cluster.pass();
        assertThat(cluster.replica(1).position() - position).isLessThan(30);

        cluster.replay(1, new Tallies());
        cluster.pass();

        assertThat(cluster.call(new Sum("1x"))).isEqualTo("1");
    }

    @Test
    void aSingleStaticPartitionHasNoUseForItsOracle() {
        cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies());
        cluster.call(new Add("0a"));

        cluster.replay(0, Tallies.with("0a", Tallies.EVERYWHERE));
        cluster.load(0, new Tallies(0, 1, Map.of()));

        assertThat(cluster.call(new Sum("0a"))).isEqualTo("1");
    }

    /** The runner stands for the logged effects of another build, which has granted the key to the handler. */
    private void replayExclusiveWriteOf(String key) {
        ReplicatedState state = cluster.replica(0).state();
        Envelope command = CommandType.of(AddInTurn.class).envelope(new AddInTurn(List.of("0a"), List.of(key)));
        CommandTask task = CommandTask.local(
                state.dispatcher().taskContext(),
                state.placement(),
                new Invocation(command.withExclusive(true), 0, key.hashCode(), Invocation.NO_CALLER),
                ReplySlot.withoutSession(outcome -> {}));
        task.runThrough(new HandlerRunner() {
            @Override
            public boolean mayRun(Task.Resumer resumer) {
                return true;
            }

            @Override
            public Outcome run(
                    Supplier<TransactionView> views,
                    boolean readsRemotely,
                    Function<Supplier<TransactionView>, Outcome> code) {
                views.get().set(key, "", ByteSlice.of(new byte[] {1}));
                return Outcome.NOTHING;
            }

            @Override
            public ByteSlice call(long id, Supplier<ByteSlice> code) {
                return code.get();
            }

            @Override
            public ByteSlice lookahead(long id, ByteSlice own) {
                return own;
            }
        });
        state.dispatcher().dispatch(task);
        cluster.pass();
    }

    private static void assertStopsOn(String key, ThrowingCallable start) {
        assertThatThrownBy(start)
                .isInstanceOf(ReplicaFatalError.class)
                .hasMessageContainingAll("oracle", '"' + key + '"');
    }
}
