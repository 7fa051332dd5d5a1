package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 256, 257, 1000})
    void theIteratorGivesEveryKeyOnceAndAsksForAPageAtATime(int count) {
        NavigableSet<String> all =
                new TreeSet<>(IntStream.range(0, count).mapToObj("\0"::repeat).toList());
        List<Integer> limits = new ArrayList<>();
        Keys keys = (first, limit) -> {
            limits.add(limit);
            return all.tailSet(first).stream().limit(limit).toList();
        };

        assertThat(keys.iterator().hasNext()).isEqualTo(count > 0);
        assertThat(limits).containsExactly(256);
        List<String> listed = new ArrayList<>();
        keys.forEach(listed::add);
        assertThat(listed).isEqualTo(List.copyOf(all));
    }
}
