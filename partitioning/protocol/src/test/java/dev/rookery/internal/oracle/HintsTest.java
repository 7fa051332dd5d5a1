package dev.rookery.internal.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.Repartitioned;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class HintsTest {
    private static final Placement PLACEMENT = Placement.initial(
            PartitioningOracle.byHash(),
            ClusterConfig.builder().nodes(List.of(new Node(0, 0, "host", 1, 2))).build());

    private final Service oracle = new Service(new Locator(), new Limits(1 << 20));
    private final Store store = new Store();

    @Test
    void aSampleOfAnyLoadIsSmallAndEvenAndStandsForAllCommands() {
        Sample sample = new Sample(new SplittableRandom(1));
        for (int i = 0; i < 100_000; i++) {
            sample.offer(Footprint.writes((i < 25_000 ? "early" : "late") + "-".repeat(100) + i), PLACEMENT);
        }
        Bytes encoded = sample.take();
        Map<Boolean, Double> commands = new HashMap<>();

        Sample.read(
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
        assertThat(Locator.hintsIn(store)).hasSize(255).first().matches(hint -> hint.millis == 399);

        observe(10_390, new byte[1]);

        assertThat(Locator.hintsIn(store)).hasSize(11).last().matches(hint -> hint.millis == 390);
    }

    @Test
    void ofTwoPlansWithOneNumberTheFirstInTheLogIsTheOne() {
        Locator.Adopt first = new Locator.Adopt(1, List.of(), false, List.of("a"), List.of(1), "");
        Locator.Adopt second = new Locator.Adopt(1, List.of(), false, List.of("a"), List.of(2), "");
        run(0, first);
        run(0, second);
        assertThat(Locator.planIn(store)).isEqualTo(first);

        run(0, new Locator.Conclude(1, new Repartitioned(1, 1)));
        run(0, second);

        assertThat(Locator.planIn(store)).isNull();
    }

    private void observe(long millis, byte[] sample) {
        run(millis, new Locator.Observe(sample, 1000));
    }

    private void run(long millis, Command<Void> command) {
        Invocation invocation =
                new Invocation(CommandType.of(command.getClass()).envelope(command), millis, 0, Invocation.NOBODY);
        assertThat(oracle.execute(invocation, new LocalView(oracle, store, Capture.none(), new ArrayList<>()))
                        .kind())
                .isEqualTo(Outcome.Kind.DONE);
    }
}
