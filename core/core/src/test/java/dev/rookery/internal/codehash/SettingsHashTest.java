package dev.rookery.internal.codehash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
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

    @SuppressWarnings("serial")
    static final class Rates extends HashMap<String, Integer> {
        Rates(int rate) {
            super(Map.of("ch", rate));
        }
    }

    /** Like a library's immutable collection, it has its elements in no field that counts. */
    static final class UnmodifiableList extends AbstractList<Integer> {
        private final transient int element;

        UnmodifiableList(int element) {
            this.element = element;
        }

        @Override
        public Integer get(int index) {
            return element;
        }

        @Override
        public int size() {
            return 1;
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
                n -> Instant.EPOCH.plusSeconds(n),
                n -> Instant.parse("2999-01-01T00:00:00Z").toEpochMilli() + n,
                n -> Date.from(Instant.ofEpochMilli(n)),
                n -> new MathContext(n),
                n -> BitSet.valueOf(new long[] {n}),
                n -> n == 1 ? StandardCharsets.UTF_8 : StandardCharsets.UTF_16,
                n -> new UUID(0, n),
                n -> Set.of(new UUID(0x4000, n)),
                n -> new Rates(n),
                n -> new UnmodifiableList(n),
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
                n -> UUID.randomUUID(),
                n -> sinceStart(n),
                n -> sinceStart(n).toEpochMilli(),
                n -> Date.from(sinceStart(n)),
                n -> sinceStart(n).atZone(ZoneOffset.UTC),
                n -> LocalDateTime.ofInstant(sinceStart(n), ZoneId.systemDefault()),
                n -> Path.of("node" + n),
                n -> new CopyOnWriteArrayList<>(List.of(n)),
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

    @Test
    void whatDiffersIsNamedWithoutItsValue() {
        assertThat(digests(new Holder(new Limits(1, 2))).describeDifference(digests(new Holder(new Limits(1, 3)))))
                .isEqualTo("SettingsHashTest$Holder.held, SettingsHashTest$Limits.high");
        assertThat(digests(new Capturing(1, 2)).describeDifference(digests(new Capturing(1, 3))))
                .isEqualTo("a variable that a lambda of SettingsHashTest$Capturing captures");
        SettingDigests unset = digests(new Configured());
        try {
            System.setProperty(FEE, "1");
            assertThat(unset.describeDifference(digests(new Configured()))).isEqualTo("the system property " + FEE);
        } finally {
            System.clearProperty(FEE);
        }
    }

    @Test
    void theNamesOfVeryManySettingsAreBounded() {
        SortedMap<String, Long> hashes = new TreeMap<>();
        IntStream.range(0, 1000).forEach(n -> hashes.put(n + "x".repeat(500), (long) n));
        SettingDigests digests = SettingDigests.of(hashes);
        Encoder out = new Encoder();
        digests.write(out);

        assertThat(digests.byName()).hasSize(SettingDigests.MAX_NAMES);
        assertThat(out.size()).isLessThanOrEqualTo(digests.size());
        assertThat(SettingDigests.read(new Decoder(out.done()))).isEqualTo(digests);
        assertThat(digests.describe()).hasSizeLessThan(400).endsWith(" and more");
    }

    private static Instant sinceStart(int millis) {
        return Instant.ofEpochMilli(ManagementFactory.getRuntimeMXBean().getStartTime() + millis);
    }

    private static SettingDigests digests(StateMachine service) {
        return new CommandExecutor(service, new SizeLimits(1 << 20)).settings();
    }

    private static long build(StateMachine service) {
        return new CommandExecutor(service, new SizeLimits(1 << 20)).build();
    }
}
