package dev.rookery.internal.scheduling.keygraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyGraphTest {
    private static final Footprint READ = Footprint.reads("a");
    private static final Footprint WRITE = Footprint.writes("a");

    private final List<String> grants = new ArrayList<>();
    private final KeyGraph<String> graph = new KeyGraph<>(0, 1, grants::add);

    @Test
    void aWriterWaitsForOneGrantHoweverManyTasksArePending() {
        for (int i = 0; i < 100_000; i++) {
            graph.insert("reader", READ);
        }
        assertThat(graph.insert("writer", WRITE)).isOne();
        assertThat(graph.insert("barrier", Footprint.everything())).isOne();
        for (int i = 1; i < 100_000; i++) {
            graph.remove(READ);
        }
        assertThat(grants).isEmpty();
        graph.remove(READ);
        assertThat(grants).containsExactly("writer");
    }

    @Test
    void aWriterReleasesTheReadersUpToTheNextWriter() {
        graph.insert("first", WRITE);
        graph.insert("reader 1", READ);
        graph.insert("reader 2", READ);
        graph.insert("second", WRITE);
        graph.insert("reader 3", READ);
        graph.remove(WRITE);
        assertThat(grants).containsExactly("reader 1", "reader 2");
    }

    @Test
    void aKeyKeepsItsLineWhileManyOthersComeAndGo() {
        List<Footprint> others = IntStream.range(0, 20_000)
                .mapToObj(i -> Footprint.writes("key" + i))
                .toList();
        assertThat(others).allMatch(other -> graph.insert("other", other) == 0);
        graph.insert("first", WRITE);
        others.forEach(graph::remove);
        assertThat(graph.insert("second", WRITE)).isOne();
        graph.remove(WRITE);
        assertThat(grants).containsExactly("second");
    }

    @Test
    void keysWithOneHashCodeKeepTheirOwnLines() {
        List<Footprint> colliding = IntStream.range(32, 64)
                .mapToObj(i -> Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"))
                .map(Footprint::writes)
                .toList();
        assertThat(colliding).allMatch(one -> graph.insert("first", one) == 0);
        assertThat(colliding).allMatch(one -> graph.insert("second", one) == 1);

        colliding.forEach(graph::remove);
        assertThat(grants).hasSameSizeAs(colliding);
        colliding.forEach(graph::remove);
        assertThat(colliding).allMatch(one -> graph.insert("third", one) == 0);
    }

    @Test
    void aKeyIsForgottenWithItsLastTask() {
        WeakReference<String> key = useAKeyOnce();
        await().until(() -> {
            System.gc();
            return key.refersTo(null);
        });
        assertThat(graph.insert("task", Footprint.writes("kkk"))).isZero();
    }

    @Test
    void itIsClearForExactlyTheTasksThatWouldNotWait() {
        List<Footprint> kinds = List.of(
                READ,
                WRITE,
                Footprint.writes("b"),
                READ.and(Footprint.writes("c")),
                Footprint.of(),
                Footprint.readsEverything(),
                Footprint.everything());
        Seeds.forEach(500, random -> {
            KeyGraph<String> fresh = new KeyGraph<>(0, 1, grants::add);
            for (int i = 0; i < 4; i++) {
                Footprint footprint = kinds.get(random.nextInt(kinds.size()));
                assertThat(fresh.isClearFor(footprint)).isEqualTo(fresh.insert("task", footprint) == 0);
            }
        });
    }

    private WeakReference<String> useAKeyOnce() {
        Footprint footprint = Footprint.writes("k".repeat(3));
        graph.insert("task", footprint);
        graph.remove(footprint);
        return new WeakReference<>(footprint.key(0));
    }
}
