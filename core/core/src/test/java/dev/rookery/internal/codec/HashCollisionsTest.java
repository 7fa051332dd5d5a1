package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.internal.bytes.ByteSlice;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HashCollisionsTest {
    record Points(Set<List<Integer>> set, Map<List<Integer>, Boolean> map, Set<Long> packed) implements Command<Void> {}

    private static final TypeCodec CODEC = CommandType.of(Points.class).command();

    private final Points points = new Points(new HashSet<>(), new HashMap<>(), new HashSet<>());

    @Test
    void collidingElementsAreRefusedBeforeTheLogAndReadAfterIt() {
        for (int x = 0; x < 200; x++) {
            points.set().add(List.of(x, -31 * x));
        }
        assertRefusedOnlyBeforeTheLog();
    }

    @Test
    void soAreCollidingKeys() {
        for (int x = 0; x < 200; x++) {
            points.map().put(List.of(x, -31 * x), true);
        }
        assertRefusedOnlyBeforeTheLog();
    }

    @Test
    void ordinaryCollisionsAndThoseOfComparableElementsAreAccepted() {
        for (int x = 0; x < 200; x++) {
            points.packed().add((long) x << 32 | x);
            for (int y = 0; y < 200; y++) {
                points.set().add(List.of(x, y));
            }
        }
        assertThat(CODEC.decodeUnlogged(CODEC.encode(points))).isEqualTo(points);
    }

    private void assertRefusedOnlyBeforeTheLog() {
        ByteSlice encoded = CODEC.encode(points);
        assertThatThrownBy(() -> CODEC.decodeUnlogged(encoded))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("equal hash codes");
        assertThat(CODEC.decode(encoded)).isEqualTo(points);
    }
}
