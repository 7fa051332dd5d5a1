package dev.rookery.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaMapTest {
    @Test
    void replicasAgreeOnlyWithEveryWriteAndTheSameValues() {
        List<ReplicaMap> replicas = List.of(new ReplicaMap(), new ReplicaMap());
        replicas.forEach(replica -> replica.put("a", new byte[] {1}));
        assertThat(ReplicaMap.agree(replicas, 1)).isTrue();
        assertThat(ReplicaMap.agree(replicas, 2)).isFalse();

        replicas.get(0).put("a", new byte[] {2});
        replicas.get(1).put("a", new byte[] {3});
        assertThat(ReplicaMap.agree(replicas, 2)).isFalse();
    }
}
