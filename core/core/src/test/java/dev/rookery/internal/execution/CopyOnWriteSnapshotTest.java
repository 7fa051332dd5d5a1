package dev.rookery.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.CommandFailedException;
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
    private static final int KEYS = 60;
    private static final int WRITERS = 3;

    @Test
    void eachObjectIsHandedOverOnceAsItWasWhileLaterCommandsRun() {
        Seeds.forEach(3, random -> {
            ExecutorFixture bench = new ExecutorFixture();
            CopyOnWriteSnapshot last = CopyOnWriteSnapshot.none();
            for (int round = 0; round < 6; round++) {
                Map<String, String> atThePoint = bench.contents();
                Queue<Map.Entry<String, String>> handedOver = new ConcurrentLinkedQueue<>();
                CopyOnWriteSnapshot capture = last.next((key, name, object) -> {
                    // Gives a writer the chance to change the object, if nothing keeps it from that.
                    LockSupport.parkNanos(50_000);
                    handedOver.add(Map.entry(key + "/" + name, ExecutorFixture.describe(object)));
                });

                try (BackgroundLoad writers = new BackgroundLoad(WRITERS, writer -> {
                    Random own = new Random(random.nextLong());
                    // Each has its own keys, as a scheduler would see to.
                    return () -> change(bench, "k" + (WRITERS * own.nextInt(KEYS / WRITERS) + writer), capture, own);
                })) {
                    capture.finish(bench.store, () -> {});
                    writers.awaitSteps(KEYS);
                }

                assertThat(handedOver).containsExactlyInAnyOrderElementsOf(atThePoint.entrySet());
                last = capture;
            }
        });
    }

    @Test
    void earlierCommandsThatFinishLateAreInAndLaterOnesOut() {
        Seeds.forEach(200, random -> {
            ExecutorFixture bench = new ExecutorFixture();
            CopyOnWriteSnapshot abandoned = CopyOnWriteSnapshot.none().next((key, name, object) -> {});
            List.of("a", "b", "a", "b").forEach(key -> change(bench, key, abandoned, random));
            abandoned.abandon();
            Queue<Map.Entry<String, String>> handedOver = new ConcurrentLinkedQueue<>();
            CopyOnWriteSnapshot capture = abandoned.next((key, name, object) ->
                    handedOver.add(Map.entry(key + "/" + name, ExecutorFixture.describe(object))));
            Map<String, String> expected = new TreeMap<>(bench.contents().headMap("b"));

            change(bench, "a", capture, random);
            change(bench, "b", abandoned, random);
            expected.putAll(bench.contents().tailMap("b"));
            change(bench, "b", capture, random);
            capture.finish(bench.store, () -> {});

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
