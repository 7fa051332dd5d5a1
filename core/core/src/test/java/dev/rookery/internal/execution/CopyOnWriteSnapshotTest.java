package dev.rookery.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.CommandFailedException;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class CopyOnWriteSnapshotTest {
    private static final int KEYS = 300;
    private static final int WRITERS = 3;

    @Test
    void eachObjectIsHandedOverOnceAsItWasWhileLaterCommandsRun() {
        Seeds.forEach(3, random -> {
            ExecutorFixture bench = new ExecutorFixture();

            for (int round = 0; round < 6; round++) {
                Map<String, String> atThePoint = bench.contents();
                Queue<Map.Entry<String, String>> handedOver = new ConcurrentLinkedQueue<>();
                CopyOnWriteSnapshot capture = bench.store.beginSnapshot();

                try (BackgroundLoad writers = new BackgroundLoad(WRITERS, writer -> {
                    Random own = new Random(random.nextLong());
                    // Each has its own keys, as a scheduler would see to.
                    return () -> change(bench, "k" + (WRITERS * own.nextInt(KEYS / WRITERS) + writer), capture, own);
                })) {
                    writers.awaitSteps(KEYS / 4);
                    assertThat(capture.finish(
                                    (key, name, encoded) ->
                                            handedOver.add(Map.entry(key + "/" + name, bench.describe(encoded))),
                                    () -> LockSupport.parkNanos(50_000)))
                            .isNull();
                    writers.awaitSteps(KEYS);
                }

                assertThat(handedOver).containsExactlyInAnyOrderElementsOf(atThePoint.entrySet());
            }
        });
    }

    @Test
    void earlierCommandsThatFinishLateAreInAndLaterOnesOut() {
        Seeds.forEach(200, random -> {
            ExecutorFixture bench = new ExecutorFixture();
            CopyOnWriteSnapshot abandoned = bench.store.beginSnapshot();
            List.of("a", "b", "a", "b").forEach(key -> change(bench, key, abandoned, random));
            abandoned.abandon();
            Queue<Map.Entry<String, String>> handedOver = new ConcurrentLinkedQueue<>();
            CopyOnWriteSnapshot capture = bench.store.beginSnapshot();
            Map<String, String> expected = new TreeMap<>(bench.contents().headMap("b"));

            change(bench, "a", capture, random);
            change(bench, "b", abandoned, random);
            expected.putAll(bench.contents().tailMap("b"));
            change(bench, "b", capture, random);
            capture.finish(
                    (key, name, encoded) -> handedOver.add(Map.entry(key + "/" + name, bench.describe(encoded))),
                    () -> {});
            assertThat(capture.keyCount())
                    .isEqualTo(expected.keySet().stream()
                            .map(id -> id.charAt(0))
                            .distinct()
                            .count());

            assertThat(handedOver).containsExactlyInAnyOrderElementsOf(expected.entrySet());
        });
    }

    private static void change(ExecutorFixture bench, String key, CopyOnWriteSnapshot capture, Random random) {
        try {
            bench.run(Footprint.writes(key), capture, () -> {
                bench.scramble(key, random);
                if (random.nextInt(4) == 0) {
                    throw new ArithmeticException("on purpose");
                }
            });
        } catch (CommandFailedException e) {
            assertThat(e.reason()).isEqualTo("on purpose");
        }
    }
}
