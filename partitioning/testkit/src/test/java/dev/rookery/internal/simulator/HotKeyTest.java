package dev.rookery.internal.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Execution;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.random.RandomGenerator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Over slow links, and in simulated time, commands that all conflict take about as long as commands that do not. */
class HotKeyTest {
    private static final int USERS = 64;

    enum Way {
        INDEPENDENT,
        EXCHANGE,
        BORROW;

        Command<?> on(String... keys) {
            return this == INDEPENDENT ? new RaiseEach(List.of(keys)) : new AddUp(List.of(keys));
        }
    }

    static final class Counter extends PRObject {
        long count;
    }

    record AddUp(List<String> keys) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record RaiseEach(List<String> keys) implements Independent<Long, List<Long>> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public List<Long> combine(SortedMap<String, Long> parts) {
            return List.copyOf(parts.values());
        }
    }

    static final class Counters extends StateMachine {
        Counters() {
            stores(Counter.class);
            on(AddUp.class, this::addUp);
            onEachKey(RaiseEach.class, (raise, key) -> ++write(Counter.class, key).count);
        }

        @Override
        public PartitioningOracle oracle() {
            return key -> key.charAt(0) - 'a';
        }

        private long addUp(AddUp command) {
            long sum = 1;
            for (String key : command.keys()) {
                Counter counter = write(Counter.class, key);
                sum += counter.count;
                counter.count = sum;
            }
            return sum;
        }
    }

    @ParameterizedTest
    @EnumSource(Way.class)
    void aRunOfCommandsOnHotKeysDoesNotTakeAHopEach(Way way) {
        Duration bound =
                time(way, (random, cold) -> way.on("a" + cold, "b" + cold)).multipliedBy(3);

        assertThat(time(way, (random, cold) -> way.on("b", (random.nextBoolean() ? "a" : "c") + cold)))
                .as("one hot key, with a key of either other partition")
                .isLessThan(bound);
        assertThat(time(way, (random, cold) -> way.on("a", "b")))
                .as("a hot key at each partition")
                .isLessThan(bound);
        assertThat(time(way, (random, cold) -> random.nextBoolean() ? way.on("b") : way.on("a" + cold, "b")))
                .as("one hot key, with local commands between")
                .isLessThan(bound);
    }

    private static Duration time(Way way, BiFunction<RandomGenerator, Integer, Command<?>> commands) {
        ClusterConfig config = ClusterConfig.builder()
                .engine("bft-smart")
                .execution(way == Way.BORROW ? Execution.BORROW : Execution.EXCHANGE)
                .workers(1)
                .nodes(Scenario.nodes(3, 1))
                .build();
        Scenario scenario =
                new Scenario(1, config, new Scenario.Pace(3000, 100, 5, 64 << 10), 16_384, 1, USERS, 256, 0);
        return SimulationRun.run(scenario, Counters::new, new Users(commands)).duration();
    }

    private record Users(BiFunction<RandomGenerator, Integer, Command<?>> commands) implements Workload {
        /** Opens the links between the partitions. */
        @Override
        public List<Command<?>> setUp() {
            return List.of(new AddUp(List.of("a", "b", "c")));
        }

        @Override
        public int users() {
            return USERS;
        }

        @Override
        public User user(int index, long seed) {
            RandomGenerator random = new SplittableRandom(index);
            return () -> commands.apply(random, random.nextInt(100_000));
        }
    }
}
