package dev.rookery.internal.volery.tree;

import dev.rookery.PartitioningOracle;
import dev.rookery.internal.volery.wire.ZnodePaths;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where things are. The nodes are spread over 64 shards by a hash of their paths, so a set of shards is a {@code long}. A shard is
 * one key, with a {@link ShardStats} as its own object, and named objects for each node's {@link Znode}, data and children.
 *
 * <p>A session has two keys. Its <em>home</em> holds its timer and lists its ephemerals. Its {@link SessionEpoch} is on every partition, so
 * that each write can check it without leaving its own.
 */
public final class Shards implements PartitioningOracle {
    public static final int COUNT = Long.SIZE;
    public static final long ALL = -1;

    private static final PartitioningOracle HASH = PartitioningOracle.byHash();
    private static final List<String> KEYS =
            IntStream.range(0, COUNT).mapToObj(shard -> "t" + shard).toList();
    private static final Map<String, Integer> BY_KEY =
            IntStream.range(0, COUNT).boxed().collect(Collectors.toUnmodifiableMap(KEYS::get, shard -> shard));

    @Override
    public int slot(String key) {
        Integer shard = BY_KEY.get(key);
        return shard != null ? shard : HASH.slot(key) % COUNT;
    }

    @Override
    public boolean isEverywhere(String key) {
        return key.startsWith("f");
    }

    /** A sequential node's counter is left out, so its shard is known before its name. */
    public static int of(String path) {
        return HASH.slot(ZnodePaths.stem(path)) % COUNT;
    }

    /** The shard that the session's home lies beside. */
    static int of(long session) {
        return HASH.slot(home(session)) % COUNT;
    }

    public static long only(int shard) {
        return 1L << shard;
    }

    /** The members of a set, in rising order. */
    public static int[] in(long shards) {
        int[] members = new int[Long.bitCount(shards)];
        long rest = shards;
        for (int i = 0; i < members.length; i++, rest &= rest - 1) {
            members[i] = Long.numberOfTrailingZeros(rest);
        }
        return members;
    }

    public static String key(int shard) {
        return KEYS.get(shard);
    }

    static String key(String path) {
        return key(of(path));
    }

    static List<String> keys(long shards) {
        return Arrays.stream(in(shards)).mapToObj(Shards::key).toList();
    }

    static String home(long session) {
        return "s" + Long.toHexString(session);
    }

    static String fence(long session) {
        return "f" + Long.toHexString(session);
    }

    static String nodeName(String path) {
        return "n" + path;
    }

    static String dataName(String path) {
        return "d" + path;
    }

    /** No path has a NUL, so a node's children are side by side. */
    static String childName(String parent, String child) {
        return "c" + parent + '\0' + child;
    }

    /** The first name after all that start with the prefix. */
    static String after(String prefix) {
        return prefix + Character.MAX_VALUE;
    }
}
