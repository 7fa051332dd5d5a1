package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.testsupport.Seeds;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** A field that names no order keeps that of its value, or gets one that is the same on every JVM. */
@SuppressWarnings("JdkObsolete")
class CollectionOrderTest {
    enum Suit {
        SPADES,
        HEARTS,
        CLUBS
    }

    record Card(Suit suit, int rank) {}

    record Frozen(Set<Integer> set, Map<Integer, Integer> map) {
        Frozen {
            set = Collections.unmodifiableSet(set);
            map = Collections.unmodifiableMap(map);
        }
    }

    static final class Table extends PRObject {
        Map<String, Integer> map;
        Set<Integer> set;
        Queue<Integer> queue;
        Collection<Integer> collection;
        HashMap<Card, Integer> byCard;
        HashSet<Suit> suits;
        Frozen frozen;
    }

    record Release(Set<String> seats, Map<Card, Long> prices) implements Command<Set<String>> {}

    private static final TypeCodec TABLES = TypeCodec.stored(Table.class);

    @Test
    void hashedCollectionsHaveTheSameBytesWhateverTheirHistory() {
        Set<ByteSlice> encodings = new HashSet<>();
        Seeds.forEach(20, random -> {
            List<Integer> numbers = new ArrayList<>(List.of(-1, 0, 16, 32, 48, 1000));
            Collections.shuffle(numbers, random);
            Table table = new Table();
            table.set = new HashSet<>(1 << random.nextInt(8));
            table.byCard = new HashMap<>();
            numbers.forEach(table.set::add);
            numbers.forEach(number ->
                    table.byCard.put(new Card(Suit.values()[Math.floorMod(number, 3)], number), number));
            table.collection = table.byCard.values();
            encodings.add(TABLES.encodeChecked(table, null));
        });

        assertThat(encodings).hasSize(1);
    }

    @Test
    void aHashedCollectionComesBackInNaturalOrderAndIsSortedAgain() {
        Table first = new Table();
        first.map = Map.of("q", 1, "b", 2);
        first.suits = new HashSet<>(List.of(Suit.CLUBS, Suit.SPADES));

        Table second = restored(first);
        second.map.put("a", 3);
        second.map.put(null, 4);
        second.suits.add(Suit.HEARTS);
        Table third = restored(second);

        assertThat(third.map.keySet()).containsExactly(null, "a", "b", "q");
        assertThat(third.suits).containsExactly(Suit.values());
    }

    @Test
    void anOrderedValueKeepsItsKindOfOrder() {
        assertThat(keysAfterAddingB(new LinkedHashMap<>(), map -> map)).containsExactly("c", "a", "b");
        assertThat(keysAfterAddingB(new TreeMap<>(), map -> map)).containsExactly("a", "b", "c");
        assertThat(keysAfterAddingB(new TreeMap<>(Comparator.reverseOrder()), map -> map))
                .containsExactly("c", "b", "a");
    }

    @Test
    void aWrapperHasTheOrderOfWhatItWraps() {
        assertThat(keysAfterAddingB(new LinkedHashMap<>(), Collections::unmodifiableMap))
                .containsExactly("c", "a", "b");
        assertThat(keysAfterAddingB(new TreeMap<>(), Collections::synchronizedMap))
                .containsExactly("a", "b", "c");
    }

    @Test
    void aWrapperThatIsStoredEmptyKeepsTheOrderOfWhatItWraps() {
        Table table = new Table();
        table.map = Collections.synchronizedMap(new LinkedHashMap<>());
        table.set = Collections.newSetFromMap(new TreeMap<Integer, Boolean>(Comparator.reverseOrder()));

        Table filled = restored(table);
        List.of("b", "a").forEach(key -> filled.map.put(key, 0));
        filled.set.addAll(List.of(1, 2));

        assertThat(restored(filled).map.keySet()).containsExactly("b", "a");
        assertThat(restored(filled).set).containsExactly(2, 1);
    }

    @Test
    void aStackThatPosesAsAQueueIsRefused() {
        Table table = new Table();
        table.queue = Collections.asLifoQueue(new ArrayDeque<>());

        assertThatThrownBy(() -> restored(table)).hasMessageContainingAll("Table.queue", "wrapper around a queue");
    }

    @Test
    void aRecordMayWrapAHashedCollection() {
        Table table = new Table();
        table.frozen = new Frozen(new HashSet<>(Set.of(16, 1)), new HashMap<>(Map.of(16, 0, 1, 0)));

        assertThat(restored(table).frozen.set()).containsExactly(1, 16);
    }

    @Test
    void aQueueKeepsItsPrioritiesAndACollectionStaysASet() {
        Table table = new Table();
        table.queue = new PriorityQueue<>(List.of(5, 9));
        table.collection = new HashSet<>(Set.of(1));

        Table restored = restored(table);
        restored.queue.add(1);

        assertThat(restored.queue.peek()).isEqualTo(1);
        assertThat(restored.collection.add(1)).isFalse();
        table.queue = new PriorityQueue<>(Comparator.comparing(Math::abs));
        assertThatThrownBy(() -> restored(table)).hasMessageContainingAll("Table.queue", "comparator");
    }

    @Test
    void aMessageHasAHashedSetSortedAndAnyOtherInItsOwnOrder() {
        CommandType type = CommandType.of(Release.class);
        Release sent = new Release(Set.of("q", "b", "z", "a", "k"), Map.of(new Card(Suit.CLUBS, 1), 2L));
        Set<String> linked = new LinkedHashSet<>(List.of("z", "a"));

        Release received = (Release) type.command().decode(type.command().encode(sent));

        assertThat(received).isEqualTo(sent);
        assertThat(received.seats()).containsExactly("a", "b", "k", "q", "z");
        assertThat((Set<?>) type.result().decode(type.result().encode(linked)))
                .map(Object::toString)
                .containsExactly("z", "a");
    }

    private static Set<String> keysAfterAddingB(Map<String, Integer> map, UnaryOperator<Map<String, Integer>> wrapper) {
        map.put("c", 1);
        map.put("a", 1);
        Table table = new Table();
        table.map = wrapper.apply(map);
        Table restored = restored(table);
        restored.map.put("b", 1);
        return restored.map.keySet();
    }

    private static Table restored(Table table) {
        Decoder named = new Decoder(TABLES.encodeChecked(table, null));
        named.text();
        return (Table) TABLES.decodeObject(named.rest(), null, UnknownFields.REFUSE);
    }
}
