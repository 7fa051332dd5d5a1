package dev.rookery.internal.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.Repartitioned;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class HintsTest {
    private static final Placement PLACEMENT = Placement.initial(
            PartitioningOracle.byHash(),
            ClusterConfig.builder().nodes(List.of(new Node(0, 0, "host", 1, 2))).build());

    private final CommandExecutor oracle = new CommandExecutor(new DynaStarOracle(), new SizeLimits(1 << 20));
    private final ObjectStore store = new ObjectStore();
    private final DynaStarOracle.PlanReader plans = new DynaStarOracle.PlanReader();

    @Test
    void aSampleOfAnyLoadIsSmallAndEvenAndStandsForAllCommands() {
        WorkloadSample sample = new WorkloadSample(new SplittableRandom(1));
        for (int i = 0; i < 100_000; i++) {
            sample.offer(Footprint.writes((i < 25_000 ? "early" : "late") + "-".repeat(100) + i), PLACEMENT);
        }
        ByteSlice encoded = sample.take();
        Map<Boolean, Double> commands = new HashMap<>();

        WorkloadSample.read(
                encoded,
                key -> key,
                (keys, weight) -> commands.merge(keys.get(0).startsWith("early"), weight, Double::sum));

        assertThat(encoded.length()).isLessThan(50 << 10);
        assertThat(commands.get(true)).isBetween(18_000.0, 32_000.0);
        assertThat(commands.get(true) + commands.get(false)).isBetween(99_999.0, 100_001.0);
        assertThat(sample.take().length()).isZero();
    }

    @Test
    void theOracleForgetsItsOldestHintsBySizeAndByAge() {
        for (int millis = 0; millis < 400; millis++) {
            observe(millis, new byte[64 << 10]);
        }
        assertThat(DynaStarOracle.hintsIn(store)).hasSize(255).first().matches(hint -> hint.millis == 399);

        observe(10_390, new byte[1]);

        assertThat(DynaStarOracle.hintsIn(store)).hasSize(11).last().matches(hint -> hint.millis == 390);
    }

    @Test
    void ofTwoPlansWithOneNumberTheFirstInTheLogIsTheOne() {
        DynaStarOracle.SetPlan first = new DynaStarOracle.SetPlan(1, List.of(), false, List.of("a"), List.of(1), "");
        DynaStarOracle.SetPlan second = new DynaStarOracle.SetPlan(1, List.of(), false, List.of("a"), List.of(2), "");
        run(0, first);
        run(0, second);
        assertThat(plans.planIn(store)).isEqualTo(first);

        run(0, new DynaStarOracle.FinishPlan(1, new Repartitioned(1, 1)));
        run(0, second);

        assertThat(plans.planIn(store)).isNull();
    }

    private void observe(long millis, byte[] sample) {
        run(millis, new DynaStarOracle.RecordSample(sample, 1000));
    }

    private void run(long millis, Command<Void> command) {
        Invocation invocation =
                new Invocation(CommandType.of(command.getClass()).envelope(command), millis, 0, Invocation.NO_CALLER);
        LocalView view = new LocalView(store);
        assertThat(oracle.execute(invocation, view).kind()).isEqualTo(Outcome.Kind.DONE);
        view.commit();
    }
}
