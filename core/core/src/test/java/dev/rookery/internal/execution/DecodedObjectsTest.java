package dev.rookery.internal.execution;

import static dev.rookery.scheduling.Footprint.everything;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.execution.ExecutorFixture.AppendOnlyLog;
import dev.rookery.internal.execution.ExecutorFixture.Log;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.store.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Objects of a class with its own undo stay decoded, and are encoded only when their bytes are needed. */
class DecodedObjectsTest {
    @WireName("AppendOnlyLog")
    static final class EarlierLog extends PRObject {}

    private final ExecutorFixture bench = new ExecutorFixture();

    @Test
    void anInstanceCannotBeStoredAgainWhetherItWasCachedOrNot() {
        bench.run(everything(), () -> bench.putting("a", "", new AppendOnlyLog()));

        for (int run = 0; run < 2; run++) {
            assertThatThrownBy(() -> bench.run(everything(), () -> {
                        Log log = bench.reading("a", "");
                        bench.deleting("a", "");
                        bench.putting("b", "", log);
                    }))
                    .hasMessageContaining("stored before");
            bench.run(everything(), () -> bench.reading("a", ""));
        }
    }

    @Test
    void theStoreSeesAnObjectGrowInPlace() {
        bench.run(everything(), () -> bench.putting("a", "", new AppendOnlyLog()));

        IntStream.range(0, 20_000)
                .forEach(i -> bench.run(
                        everything(), () -> bench.writing("a", "").lines.add(1)));

        assertThat(bench.store.usedBytes()).isGreaterThan(19_000);
    }

    @Test
    void aChangeByAReaderIsSavedAndNotLostAtTheNextRestart() {
        bench.run(everything(), () -> bench.putting("a", "", new AppendOnlyLog()));

        bench.run(everything(), () -> bench.reading("a", "").lines.add(1));

        assertThat(bench.contents()).containsEntry("a/", "AppendOnlyLog[1]");
    }

    @Test
    void aReaderLeavesAnObjectInTheFormOfAnEarlierRelease() {
        ByteSlice earlier = TypeCodec.stored(EarlierLog.class).encodeNamed(new EarlierLog());
        bench.store.load(new ObjectStore.Write("a", "", earlier));

        bench.run(everything(), () -> bench.reading("a", ""));

        assertThat(bench.store.reader().get("a", "")).isEqualTo(earlier);
    }

    @Test
    void evictedObjectsKeepTheirChanges() {
        List<String> keys = IntStream.range(0, 5000).mapToObj(i -> "k" + i).toList();
        bench.run(everything(), () -> keys.forEach(key -> bench.putting(key, "", new AppendOnlyLog())));

        for (int round = 0; round < 2; round++) {
            keys.forEach(key ->
                    bench.run(everything(), () -> bench.writing(key, "").lines.add(1)));
        }

        assertThat(bench.store.decoded().get("k0", "")).isNull();
        assertThat(bench.store.decoded().get("k4999", "")).isNotNull();
        assertThat(bench.contents().values()).hasSize(keys.size()).containsOnly("AppendOnlyLog[1, 1]");
    }

    @Test
    @SuppressWarnings("unchecked") // The list gets an element that cannot be encoded as its type.
    void anObjectThatCannotBeEncodedFailsSnapshotsButNoCommandUntilItIsReplaced() {
        bench.run(everything(), () -> bench.putting("a", "", new AppendOnlyLog()));
        bench.run(everything(), () -> ((List<Object>) (List<?>) bench.writing("a", "").lines).add(new Object()));

        CopyOnWriteSnapshot snapshot = bench.store.beginSnapshot();
        bench.run(everything(), () -> bench.writing("a", "").lines.add(1));
        assertThat(snapshot.finish((key, name, encoded) -> {}, () -> {})).contains("the key \"a\" must be repaired");

        bench.run(everything(), () -> bench.putting("a", "", new Log()));
        assertThat(bench.store.beginSnapshot().finish((key, name, encoded) -> {}, () -> {}))
                .isNull();
        assertThat(bench.contents()).containsExactly(Map.entry("a/", "Log[]"));
    }
}
