package dev.rookery.apps.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rookery.Command;
import dev.rookery.apps.tpcc.Tpcc.Delivery;
import dev.rookery.apps.tpcc.Tpcc.Line;
import dev.rookery.apps.tpcc.Tpcc.NewOrder;
import dev.rookery.apps.tpcc.Tpcc.OrderStatus;
import dev.rookery.apps.tpcc.Tpcc.Payment;
import dev.rookery.apps.tpcc.Tpcc.StockLevel;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TpccWorkloadTest {
    private static final Scale SCALE = Scale.standard(4);

    /** From the terminals of warehouse 2. */
    private static final List<Command<?>> COMMANDS = Stream.<Command<?>>generate(
                    new TpccWorkload(SCALE, 40).user(5, 1)::next)
            .limit(40_000)
            .toList();

    @Test
    void terminalsSendTheSpecifiedMix() {
        List<Line> lines = all(NewOrder.class).stream()
                .flatMap(order -> order.lines().stream())
                .toList();

        assertShare(COMMANDS, NewOrder.class::isInstance, 45, 1);
        assertShare(COMMANDS, Payment.class::isInstance, 43, 1);
        assertShare(COMMANDS, OrderStatus.class::isInstance, 4, 0.4);
        assertShare(COMMANDS, Delivery.class::isInstance, 4, 0.4);
        assertShare(COMMANDS, StockLevel.class::isInstance, 4, 0.4);
        assertShare(
                all(NewOrder.class),
                order -> order.lines().get(order.lines().size() - 1).item() > SCALE.items(),
                1,
                0.3);
        assertShare(lines, line -> line.supplier() != 2, 1, 0.1);
        assertShare(all(Payment.class), payment -> payment.customer().warehouse() != 2, 15, 1);
        assertShare(all(Payment.class), payment -> payment.customer().lastName() != null, 60, 1.5);
        // NURand ors two numbers, so each low bit is set three times in four; the shift is even, and ids start at 1.
        assertShare(lines, line -> line.item() % 2 == 0, 75, 1);
        assertThat(TpccRandom.lastName(371)).isEqualTo("PRICALLYOUGHT");
    }

    @Test
    void oneLayoutKeepsAWarehouseOnItsPartitionAndTheOtherScattersIt() {
        for (int warehouse = 1; warehouse <= 4; warehouse++) {
            Footprint districts = new Delivery(warehouse, 10, 1).footprint();
            assertThat(partitions(Layout.BY_WAREHOUSE, districts.and(Footprint.reads(Tables.key(warehouse)))))
                    .containsExactly(warehouse % 4);
            assertThat(partitions(Layout.SCATTERED, districts)).hasSize(4);
        }
        assertShare(
                COMMANDS,
                command -> partitions(Layout.BY_WAREHOUSE, command.footprint()).size() > 1,
                10.7,
                0.6);
        assertShare(
                COMMANDS,
                command -> partitions(Layout.SCATTERED, command.footprint()).size() > 1,
                73,
                10);
    }

    private static Set<Integer> partitions(Layout layout, Footprint footprint) {
        return IntStream.range(0, footprint.keyCount())
                .mapToObj(footprint::key)
                .filter(key -> !layout.isEverywhere(key))
                .map(key -> layout.slot(key) % 4)
                .collect(Collectors.toSet());
    }

    private static <T> List<T> all(Class<T> type) {
        return COMMANDS.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private static <T> void assertShare(List<T> all, Predicate<T> counted, double percent, double tolerance) {
        assertThat(100.0 * all.stream().filter(counted).count() / all.size()).isCloseTo(percent, within(tolerance));
    }
}
