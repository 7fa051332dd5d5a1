package dev.rookery.internal.volery.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.zookeeper.common.PathUtils;
import org.junit.jupiter.api.Test;

class RequestParserTest {
    @Test
    void aPathIsValidIfZooKeeperThinksSo() {
        String letters = "////...ab0 \0\37\177\237\240\ud7ff\ud800\uf8ff\uf900\uffef\ufff0";
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            StringBuilder path = new StringBuilder(i % 10 == 0 ? "" : "/");
            random.ints(random.nextInt(6), 0, letters.length()).forEach(index -> path.append(letters.charAt(index)));

            boolean valid = catchThrowable(() -> PathUtils.validatePath(path.toString())) == null;

            assertThat(ZnodePaths.isValid(path.toString())).as("%s", path).isEqualTo(valid);
        }
    }

    @Test
    void aSequentialNodeHasTheStemOfItsPrefix() {
        for (String prefix : List.of("/", "/lock-", "/queue/", "/n0000000007")) {
            for (int counter : new int[] {0, 42, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
                assertThat(ZnodePaths.stem(ZnodePaths.numbered(prefix, counter)))
                        .isEqualTo(prefix);
            }
        }
        assertThat(ZnodePaths.stem("/key123")).isEqualTo("/key123");
    }

    @Test
    void anyBytesGiveARequest() {
        Random random = new Random(1);
        Set<Class<?>> kinds = new HashSet<>();
        for (int i = 0; i < 50_000; i++) {
            ByteBuffer body = ByteBuffer.allocate(4 * random.nextInt(10));
            while (body.hasRemaining()) {
                body.putInt(random.nextInt(8) == 0 ? random.nextInt() : random.nextInt(-1, 6));
            }
            kinds.add(RequestParser.parse(
                            random.nextBoolean() ? random.nextInt(23) : random.nextInt(100, 108), body.array())
                    .getClass());
        }
        assertThat(kinds)
                .contains(
                        ZooKeeperRequest.Refused.class,
                        ZooKeeperRequest.Create.class,
                        ZooKeeperRequest.SetWatches.class,
                        ZooKeeperRequest.Multi.class);
    }
}
