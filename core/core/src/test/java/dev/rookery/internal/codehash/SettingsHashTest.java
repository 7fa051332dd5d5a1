package dev.rookery.internal.codehash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SettingsHashTest {
    private static final String FEE = "settings-hash-test.fee";
    private static final String NODE = "settings-hash-test.node";

    record Buy() implements Command<Integer> {}

    record Sell() implements Command<Integer> {}

    record Limits(int low, int high) {}

    static final class Injected {
        long fee;

        Injected(long fee) {
            this.fee = fee;
        }
    }

    static final class Counters {
        transient long calls;
        volatile long failures;

        Counters(long start) {
            calls = start;
            failures = start;
        }
    }

    static final class Holder extends StateMachine {
        static final List<Integer> CONSTANTS = new ArrayList<>();

        final Object held;

        Holder(Object held) {
            this.held = held;
        }
    }

    static final class Capturing extends StateMachine {
        Capturing(int buyFee, int sellFee) {
            on(Buy.class, buy -> buyFee);
            on(Sell.class, sell -> sellFee);
        }
    }

    static final class Configured extends StateMachine {
        Configured() {
            on(Buy.class, buy -> Helper.setting(FEE));
        }

        public static void main(String[] arguments) {
            Helper.setting(NODE);
        }
    }

    static final class Helper {
        static int setting(String name) {
            return Integer.getInteger(name, 0);
        }
    }

    static Stream<IntFunction<Object>> settings() {
        return Stream.of(
                n -> n,
                n -> "fee " + n,
                n -> BigDecimal.valueOf(n),
                n -> Duration.ofDays(n),
                n -> n == 1 ? TimeUnit.DAYS : TimeUnit.HOURS,
                n -> new long[] {n},
                n -> Optional.of(n),
                n -> List.of(n, 3 - n),
                n -> Map.of("ch", n, "de", 3 - n),
                n -> IntStream.range(0, 1000).mapToObj(row -> row < 999 ? 0 : n).toList(),
                n -> new Limits(n, 3 - n),
                n -> new Injected(n),
                n -> (IntSupplier) () -> n,
                n -> Percentage.withPercentage(n));
    }

    @ParameterizedTest
    @MethodSource("settings")
    void anotherValueMakesAnotherBuildOfTheSameCode(IntFunction<Object> setting) {
        long first = build(new Holder(setting.apply(1)));
        long second = build(new Holder(setting.apply(2)));

        assertThat(first).isEqualTo(build(new Holder(setting.apply(1)))).isNotEqualTo(second);
        assertThat(BuildId.haveSameCode(first, second)).isTrue();
    }

    static Stream<IntFunction<Object>> state() {
        return Stream.of(
                n -> new Counters(n),
                n -> new AtomicLong(n),
                n -> new Random(n),
                n -> new ConcurrentHashMap<>(Map.of("calls", n)),
                n -> new LinkedHashSet<>(List.of(n, 3 - n)));
    }

    @ParameterizedTest
    @MethodSource("state")
    void aProcesssOwnStateIsNoSetting(IntFunction<Object> state) {
        assertThat(build(new Holder(state.apply(1)))).isEqualTo(build(new Holder(state.apply(2))));
    }

    @Test
    void whatEachHandlerCapturesIsASetting() {
        assertThat(build(new Capturing(1, 2)))
                .isEqualTo(build(new Capturing(1, 2)))
                .isNotEqualTo(build(new Capturing(2, 1)));
    }

    @Test
    void aStaticFinalFieldIsASetting() {
        long before = build(new Holder(0));
        Holder.CONSTANTS.add(1);

        assertThat(build(new Holder(0))).isNotEqualTo(before);
    }

    @Test
    void aPropertyIsASettingUnlessOnlyTheMainMethodNamesIt() {
        long before = build(new Configured());
        try {
            System.setProperty(NODE, "p0r1");
            assertThat(build(new Configured())).isEqualTo(before);
            System.setProperty(FEE, "1");
            assertThat(build(new Configured())).isNotEqualTo(before);
        } finally {
            System.clearProperty(NODE);
            System.clearProperty(FEE);
        }
    }

    @Test
    void aHugeGraphWithCyclesHidesNoSettingNearTheService() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        Object huge = cycle;
        for (int level = 0; level < 6; level++) {
            huge = Collections.nCopies(100, huge);
        }

        assertThat(build(new Holder(List.of(huge, cycle, 1)))).isNotEqualTo(build(new Holder(List.of(huge, cycle, 2))));
    }

    private static long build(StateMachine service) {
        return new CommandExecutor(service, new SizeLimits(1 << 20)).build();
    }
}
