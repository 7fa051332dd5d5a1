package dev.rookery.benchmarks.ycsb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.LocalCluster;
import dev.rookery.apps.kv.KeyValueStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DBException;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

class RookeryBindingTest {
    private final LocalCluster cluster =
            LocalCluster.of(KeyValueStore::new).replicas(1).start();
    private final RookeryBinding binding = new RookeryBinding(cluster.client());
    private final Map<String, ByteIterator> found = new HashMap<>();

    @AfterEach
    void stop() {
        binding.cleanup();
        cluster.close();
    }

    @Test
    void anUpdateChangesOnlyItsFieldsAndKeepsEveryByte() {
        byte[] everyByte = new byte[256];
        IntStream.range(0, everyByte.length).forEach(i -> everyByte[i] = (byte) i);
        binding.insert("t", "k", Map.of("a", new StringByteIterator("old"), "b", new StringByteIterator("kept")));

        assertThat(binding.update("t", "k", Map.of("a", new ByteArrayByteIterator(everyByte))))
                .isEqualTo(Status.OK);

        assertThat(binding.read("t", "k", null, found)).isEqualTo(Status.OK);
        assertThat(found).containsOnlyKeys("a", "b");
        assertThat(found.get("a").toArray()).isEqualTo(everyByte);
        assertThat(found.get("b").toString()).isEqualTo("kept");
    }

    @Test
    void aMissingFieldRecordOrTableIsNotFound() {
        binding.insert("t", "k", Map.of("a", new StringByteIterator("1")));

        assertThat(binding.read("t", "k", Set.of("a"), found)).isEqualTo(Status.OK);
        assertThat(binding.read("t", "k", Set.of("a", "b"), found)).isEqualTo(Status.NOT_FOUND);
        assertThat(binding.read("other", "k", null, found)).isEqualTo(Status.NOT_FOUND);
        assertThat(binding.delete("t", "k")).isEqualTo(Status.OK);
        assertThat(binding.read("t", "k", null, found)).isEqualTo(Status.NOT_FOUND);
    }

    @Test
    void aRefusedCommandIsAFailedOperation() {
        ByteIterator tooLarge =
                new StringByteIterator("x".repeat(cluster.config().maxCommandBytes()));

        assertThat(binding.insert("t", "k", Map.of("a", tooLarge))).isEqualTo(Status.ERROR);
    }

    @Test
    void withoutAClusterFileItSaysWhichPropertyToSet() {
        assertThatThrownBy(new RookeryBinding()::init)
                .isInstanceOf(DBException.class)
                .hasMessageContaining("rookery.config");
    }
}
