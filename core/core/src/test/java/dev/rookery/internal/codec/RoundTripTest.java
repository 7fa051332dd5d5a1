package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value comes back from its encoding as it was, or is refused. */
@SuppressWarnings("JdkObsolete") // Users declare SortedMap too.
class RoundTripTest {
    static class Animal {
        int legs;
    }

    static final class Bird extends Animal {
        int wings;
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Bag.class))
    interface Item {}

    record Bag(SortedSet<String> things) implements Item {}

    record Unlisted() implements Item {}

    static final class Chain {
        Chain next;
    }

    static final class State extends PRObject {
        char letter;
        char[] letters = {};
        List<Character> boxed = new ArrayList<>();
        List<String> words = new ArrayList<>();
        String[] array = {};
        LinkedHashMap<String, Integer> byWord = new LinkedHashMap<>();
        LinkedHashMap<Character, Integer> byLetter = new LinkedHashMap<>();
        LinkedHashMap<Long, Integer> byNumber = new LinkedHashMap<>();
        SortedMap<String, List<Animal>> herds = new TreeMap<>();
        SortedSet<String> sorted = new TreeSet<>();
        Deque<String> queue;
        Animal pet;
        Optional<Animal> maybe = Optional.empty();
        OptionalInt count = OptionalInt.empty();
        Item item;
        Chain chain;
    }

    static class Base extends PRObject {
        int size;
    }

    static final class Hiding extends Base {
        @SuppressWarnings("HidingField")
        int size;
    }

    @JsonSubTypes(@JsonSubTypes.Type(Derived.class))
    static class Untagged extends PRObject {}

    static final class Derived extends Untagged {}

    record Nested(Optional<Optional<String>> value) {}

    record Ranking(SortedSet<String> names) {}

    private static final TypeCodec CODEC = TypeCodec.stored(State.class);

    @ParameterizedTest
    @ValueSource(strings = {"\uD83D", "a\uDE00", "\uD83D\uDE00", "\uFFFF", "\uFFFF0161", "\0", "\0\0a", " ", "null"})
    void anyTextComesBackAsAValueAKeyOrAChar(String text) {
        State state = new State();
        state.letter = text.charAt(0);
        state.letters = text.toCharArray();
        state.boxed.add(text.charAt(text.length() - 1));
        state.words.add(text);
        state.array = new String[] {text};
        Stream.of("a", "", text).forEach(key -> state.byWord.put(key, key.length()));
        state.byLetter.put(text.charAt(0), 1);

        assertComesBack(state);
    }

    @Test
    void aNullKeyComesBack() {
        State state = new State();
        state.byWord.put(null, 1);
        state.byLetter.put(null, 2);
        state.byNumber.put(null, 3);
        state.byNumber.put(4L, 4);

        assertComesBack(state);
    }

    static Stream<Object> plainValues() {
        LocalDateTime twice = LocalDateTime.of(2026, 10, 25, 2, 30, 0, 1000);
        return Stream.of(
                twice,
                twice.atZone(ZoneId.of("Europe/Zurich")),
                twice.atZone(ZoneId.of("Europe/Zurich")).withLaterOffsetAtOverlap(),
                ZonedDateTime.of(twice, ZoneOffset.UTC),
                OffsetDateTime.of(twice, ZoneOffset.ofHours(-3)),
                OffsetDateTime.MAX,
                OffsetTime.of(twice.toLocalTime(), ZoneOffset.ofHours(5)),
                Instant.ofEpochSecond(-1, 500),
                Instant.ofEpochSecond(-7, 500),
                Instant.MIN,
                Instant.MAX,
                Duration.ofMillis(-1500),
                Duration.ofNanos(-1),
                LocalDate.MIN,
                LocalTime.NOON,
                Year.of(-5),
                Year.of(Year.MAX_VALUE),
                YearMonth.of(12_345, 6),
                MonthDay.of(2, 29),
                Period.of(1, -2, 3),
                ZoneOffset.ofHours(2),
                new BigDecimal("1.500"),
                new BigDecimal("-123456789012345678901234567890E+7"),
                BigInteger.TEN.pow(30).negate(),
                UUID.nameUUIDFromBytes(new byte[0]),
                Double.NaN,
                -0.0,
                Float.MIN_VALUE,
                (byte) -3,
                true,
                Thread.State.NEW);
    }

    @ParameterizedTest
    @MethodSource("plainValues")
    void aPlainValueComesBackAlsoAsAKey(Object value) {
        TypeCodec codec = new TypeCodec(
                TypeFactory.defaultInstance().constructMapType(LinkedHashMap.class, value.getClass(), value.getClass()),
                Use.RESULT,
                "A map");
        LinkedHashMap<Object, Object> map = new LinkedHashMap<>();
        map.put(value, value);

        assertThat(codec.decode(codec.encode(map))).isEqualTo(map);
    }

    @Test
    void whatNeedsNoCareIsAccepted() {
        State state = new State();
        state.words = List.of("fixed");
        state.sorted = new TreeSet<>(Comparator.<String>naturalOrder());
        state.herds.put("a", Collections.unmodifiableList(new ArrayList<>(List.of(new Animal()))));
        state.item = new Bag(new TreeSet<>(List.of("x")));
        state.chain = chain(199);

        assertComesBack(state);
    }

    static Stream<List<String>> lists() {
        return Stream.of(
                new ArrayList<>(List.of("b", "a")),
                List.of(),
                List.of("b", "a"),
                Stream.of("b", null).toList(),
                Collections.unmodifiableList(new ArrayList<>(List.of("a"))),
                Collections.emptyList(),
                Collections.singletonList("a"),
                Collections.nCopies(2, "a"),
                Arrays.asList("b", "a"));
    }

    @ParameterizedTest
    @MethodSource("lists")
    void everyListHasTheSameBytesAndComesBackMutable(List<String> list) {
        State state = new State();
        state.words = list;
        ByteSlice encoded = CODEC.encode(state);
        state.words = new ArrayList<>(list);

        assertThat(CODEC.encode(state)).isEqualTo(encoded);
        assertThat(((State) CODEC.decode(encoded)).words).isEqualTo(list).isInstanceOf(ArrayList.class);
    }

    @Test
    void aComparatorIsRefusedWhereverItIs() {
        SortedSet<String> ignoringCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        assertRefused(state -> state.sorted = ignoringCase, "State.sorted", "comparator");
        assertRefused(state -> state.herds = new TreeMap<>(String.CASE_INSENSITIVE_ORDER), "State.herds", "comparator");
        assertRefused(state -> state.item = new Bag(ignoringCase), "Bag.things", "comparator");
        assertThatThrownBy(() -> TypeCodec.event(Ranking.class).encode(new Ranking(ignoringCase)))
                .hasMessageContaining("comparator");
    }

    @Test
    void aCollectionWithBehaviourOfItsOwnIsRefused() {
        assertRefused(state -> state.byWord = new LinkedHashMap<>(4, 1, true), "State.byWord", "access order");
        assertRefused(
                state -> {
                    state.byWord = new LinkedHashMap<>(4, 1, true);
                    state.byWord.putAll(Map.of("a", 1, "b", 2));
                },
                "access order");
        assertRefused(state -> state.byWord = new LinkedHashMap<>() {}, "State.byWord", "plain collection");
        assertRefused(state -> state.queue = new LinkedBlockingDeque<>(1), "State.queue", "plain collection");
    }

    @Test
    void aSubclassThatIsNotListedIsRefused() {
        assertRefused(state -> state.pet = new Bird(), "State.pet", "subclass of Animal", "@JsonSubTypes");
        assertRefused(state -> state.maybe = Optional.of(new Bird()), "State.maybe", "subclass of Animal");
        assertRefused(state -> state.herds.put("a", List.of(new Bird())), "State.herds", "subclass of Animal");
        assertRefused(state -> state.item = new Unlisted(), "State.item", "subclass of Item");
    }

    @Test
    void aViewOrAValueThatIsHeldTwiceBecomesACopy() {
        State state = new State();
        state.sorted.addAll(List.of("a", "z"));
        state.item = new Bag(state.sorted.headSet("m"));
        state.pet = new Animal();
        state.maybe = Optional.of(state.pet);

        State restored = (State) CODEC.decode(CODEC.encode(state));
        restored.sorted.clear();

        assertThat(((Bag) restored.item).things()).containsExactly("a");
        assertThat(restored.maybe.orElseThrow()).isNotSameAs(restored.pet);
    }

    @Test
    @SuppressWarnings({"NullOptional", "OptionalAssignedToNull"})
    void aStoredOptionalThatIsNullStaysNull() {
        State state = new State();
        state.maybe = null;
        state.count = null;

        assertComesBack(state);
    }

    @Test
    void anOptionalOfAnOptionalIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TypeCodec.event(Nested.class))
                .withMessageContaining("one Optional");
    }

    @Test
    void aValueThatIsTooDeepIsRefusedWithTheCure() {
        assertRefused(state -> state.chain = chain(200), "over 200 levels", "use a List");
        assertRefused(
                state -> {
                    state.chain = new Chain();
                    state.chain.next = state.chain;
                },
                "holds itself");
    }

    @Test
    void aClassThatWouldLoseFieldsIsRefusedAtOnce() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TypeCodec.stored(Hiding.class))
                .withMessageContaining("two fields named size");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TypeCodec.stored(Untagged.class))
                .withMessageContaining("add @JsonTypeInfo");
    }

    private static Chain chain(int length) {
        Chain first = null;
        for (int i = 0; i < length; i++) {
            Chain link = new Chain();
            link.next = first;
            first = link;
        }
        return first;
    }

    private static void assertComesBack(State state) {
        assertThat(CODEC.decode(CODEC.encode(state))).usingRecursiveComparison().isEqualTo(state);
    }

    private static void assertRefused(Consumer<State> change, String... words) {
        State state = new State();
        change.accept(state);
        assertThatThrownBy(() -> CODEC.encode(state))
                .isInstanceOf(CodecException.class)
                .hasMessageContainingAll(words);
    }
}
