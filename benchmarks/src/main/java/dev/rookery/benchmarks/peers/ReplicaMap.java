package dev.rookery.benchmarks.peers;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The state of a peer's replica: a map on the heap. One thread writes it, and others read it while no write is open.
 */
public final class ReplicaMap {
    private final Map<String, byte[]> values = new HashMap<>();

    /** Written last and read first, which makes the map visible to its readers. */
    private final AtomicLong puts = new AtomicLong();

    public void put(String key, byte[] value) {
        values.put(key, value);
        puts.setRelease(puts.getPlain() + 1);
    }

    /** Empty if the key has no value. */
    public byte[] get(String key) {
        byte[] value = puts.get() == 0 ? null : values.get(key);
        return value == null ? new byte[0] : value;
    }

    /** Whether each replica has applied exactly that many writes, and all hold the same. */
    public static boolean agree(List<ReplicaMap> replicas, long puts) {
        return replicas.stream().allMatch(replica -> replica.puts.get() == puts)
                && replicas.stream().skip(1).allMatch(replicas.get(0)::holdsTheSameAs);
    }

    private boolean holdsTheSameAs(ReplicaMap other) {
        return values.size() == other.values.size()
                && values.entrySet().stream()
                        .allMatch(entry -> Arrays.equals(entry.getValue(), other.values.get(entry.getKey())));
    }
}
