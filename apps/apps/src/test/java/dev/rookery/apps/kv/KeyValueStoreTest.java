package dev.rookery.apps.kv;

import static dev.rookery.apps.TwoPartitions.keyOn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.CommandFailedException;
import dev.rookery.StepFailedException;
import dev.rookery.apps.TwoPartitions;
import dev.rookery.apps.kv.KeyValueStore.Append;
import dev.rookery.apps.kv.KeyValueStore.ClearRows;
import dev.rookery.apps.kv.KeyValueStore.CompareAndSet;
import dev.rookery.apps.kv.KeyValueStore.Delete;
import dev.rookery.apps.kv.KeyValueStore.DeleteRows;
import dev.rookery.apps.kv.KeyValueStore.Get;
import dev.rookery.apps.kv.KeyValueStore.GetRows;
import dev.rookery.apps.kv.KeyValueStore.MultiGet;
import dev.rookery.apps.kv.KeyValueStore.MultiPut;
import dev.rookery.apps.kv.KeyValueStore.Put;
import dev.rookery.apps.kv.KeyValueStore.PutRows;
import dev.rookery.apps.kv.KeyValueStore.Scan;
import dev.rookery.apps.kv.KeyValueStore.Swap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyValueStoreTest {
    @RegisterExtension
    static final TwoPartitions store = new TwoPartitions(KeyValueStore::new);

    @Test
    void putAndDeleteGiveTheValueBefore() {
        assertThat(store.call(new Put("plain", "one"))).isNull();
        assertThat(store.call(new Put("plain", ""))).isEqualTo("one");
        assertThat(store.call(new Delete("plain"))).isEmpty();
        assertThat(store.call(new Get("plain"))).isNull();
        assertThat(store.call(new Delete("plain"))).isNull();
    }

    @Test
    void appendStartsFromNothingAndGivesTheValueAfter() {
        assertThat(store.call(new Append("log", "a"))).isEqualTo("a");
        assertThat(store.call(new Append("log", "b"))).isEqualTo("ab");
    }

    @Test
    void aValueCannotGrowPastWhatCanBeRead() {
        String piece = "x".repeat(1_000_000);
        for (int i = 0; i < 4; i++) {
            store.call(new Append("large", piece));
        }
        assertThatThrownBy(() -> store.call(new Append("large", piece))).isInstanceOf(CommandFailedException.class);
        assertThat(store.call(new Delete("large")).length()).isEqualTo(4_000_000);
    }

    @Test
    void compareAndSetTellsAMissingValueFromAnEmptyOne() {
        assertThat(store.call(new CompareAndSet("lock", "", "a"))).isFalse();
        assertThat(store.call(new CompareAndSet("lock", null, ""))).isTrue();
        assertThat(store.call(new CompareAndSet("lock", null, "b"))).isFalse();
        assertThat(store.call(new CompareAndSet("lock", "", "c"))).isTrue();
        assertThat(store.call(new Get("lock"))).isEqualTo("c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "a/b", "\0\n", "größe 鍵 \uD83D\uDC26"})
    void anyTextServesAsKeyAndValue(String text) {
        String other = "other" + text;
        store.call(new MultiPut(new TreeMap<>(Map.of(text, text, other, "other"))));
        assertThat(store.call(new MultiGet(List.of(other, text, "missing", text))))
                .containsExactly("other", text, null, text);
        store.call(new PutRows(text, new TreeMap<>(Map.of(other, text))));
        assertThat(store.call(Scan.all(text))).containsExactly(Map.entry(other, text));
    }

    @Test
    void halfASurrogatePairComesBackAsItWas() {
        store.call(new Put("half \uD83D", "\uDC26"));
        assertThat(store.call(new MultiGet(List.of("half \uD83D", "half ?")))).containsExactly("\uDC26", null);
    }

    @Test
    void commandsOnNoKeysDoNothing() {
        store.call(new MultiPut(new TreeMap<>()));
        assertThat(store.call(new MultiGet(List.of()))).isEmpty();
    }

    @Test
    void aMultiPutWithOneBadEntryCannotBeMade() {
        TreeMap<String, String> entries = new TreeMap<>(Map.of("good", "1"));
        MultiPut made = new MultiPut(entries);
        entries.put("bad", null);

        assertThatThrownBy(() -> new MultiPut(entries)).hasMessage("value");
        assertThat(made.entries()).containsOnlyKeys("good");
    }

    @Test
    void valuesThatAreTooLargeTogetherAreNeverGivenAsMissing() {
        List<String> keys = List.of(keyOn(0, "wide"), keyOn(1, "wide"));
        for (int i = 0; i < 3; i++) {
            keys.forEach(key -> store.call(new Append(key, "x".repeat(800_000))));
        }
        assertThatThrownBy(() -> store.call(new MultiGet(keys)))
                .isInstanceOf(StepFailedException.class)
                .hasMessageContaining("ask for less");
        keys.forEach(key -> store.call(new Delete(key)));
    }

    @Test
    void aSwapAcrossPartitionsMovesMissingValuesToo() {
        String left = keyOn(0, "swap");
        String right = keyOn(1, "swap");
        store.call(new Put(left, "only"));

        assertThat(store.call(new Swap(left, right))).containsExactly(null, "only");
        assertThat(store.call(new Get(left))).isNull();
        assertThat(store.call(new Swap(right, right))).containsExactly("only", "only");
    }

    @Test
    void noReadSeesHalfOfAWriteAcrossPartitions() {
        List<String> keys = List.of(keyOn(0, "pair"), keyOn(1, "pair"));
        List<CompletableFuture<?>> writes = new ArrayList<>();
        List<CompletableFuture<List<String>>> reads = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            writes.add(store.submit(new MultiPut(new TreeMap<>(Map.of(keys.get(0), "v" + i, keys.get(1), "v" + i)))));
            reads.add(store.submit(new MultiGet(keys)));
        }
        writes.forEach(CompletableFuture::join);
        reads.add(store.submit(new MultiGet(keys)));

        assertThat(reads.stream().map(CompletableFuture::join))
                .allMatch(pair -> Objects.equals(pair.get(0), pair.get(1)))
                .anyMatch(pair -> pair.get(0) != null);
    }

    @Test
    void aScanGivesItsRangeInOrderAndNotTheKeysValue() {
        store.call(new Put("table", "value"));
        store.call(new PutRows("table", new TreeMap<>(Map.of("d", "4", "b", "2"))));
        store.call(new PutRows("table", new TreeMap<>(Map.of("c", "3", "a", "1"))));

        assertThat(store.call(Scan.all("table")).values()).containsExactly("1", "2", "3", "4");
        assertThat(store.call(new Scan("table", "b", "d", 10)).keySet()).containsExactly("b", "c");
        assertThat(store.call(new Scan("table", "aa", null, 1)).keySet()).containsExactly("b");
        assertThat(store.call(new Scan("table", "d", "a", 10))).isEmpty();
    }

    @Test
    void rowsAndTheValueOfAKeyAreRemovedApart() {
        store.call(new Put("record", "value"));
        store.call(new PutRows("record", new TreeMap<>(Map.of("a", "1", "b", "2", "c", "3"))));
        store.call(new DeleteRows("record", List.of("a", "missing")));
        store.call(new Delete("record"));
        assertThat(store.call(new GetRows("record", List.of("a", "b")))).containsExactly(Map.entry("b", "2"));

        store.call(new Put("record", "value"));
        store.call(new ClearRows("record"));
        assertThat(store.call(Scan.all("record"))).isEmpty();
        assertThat(store.call(new Get("record"))).isEqualTo("value");
    }

    @Test
    void aRowCannotTakeThePlaceOfTheValue() {
        assertThatThrownBy(() -> new PutRows("key", new TreeMap<>(Map.of("", "x"))))
                .hasMessage("A row's name must not be empty.");
    }
}
