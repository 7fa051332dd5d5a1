package dev.rookery.internal.volery.tree;

import dev.rookery.PartitioningOracle;
import dev.rookery.internal.volery.wire.ZnodePaths;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The key layout. Nodes are spread over 64 shards by a hash of their paths, so a set of shards is a {@code long}. A
 * shard is one key, with a {@link ShardStats} as its own object, and named objects for each node's {@link Znode}, data
 * and children.
 *
 * <p>A session has two keys. Its <em>home</em> key holds its timer and lists its ephemerals. Its <em>fence</em> key
 * holds its {@link SessionEpoch} and is on every partition, so a write can check the epoch without involving another
 * partition.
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

    /** The shard of a path. The hash ignores a sequential node's counter, so the shard is known before the name. */
    public static int of(String path) {
        return HASH.slot(ZnodePaths.stem(path)) % COUNT;
    }

    /** The shard in the same slot as the session's home key. */
    static int of(long session) {
        return HASH.slot(home(session)) % COUNT;
    }

    public static long only(int shard) {
        return 1L << shard;
    }

    /** The shards in a set, in ascending order. */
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

    /** No path contains a NUL, so the entries of a node's children are adjacent in name order. */
    static String childName(String parent, String child) {
        return "c" + parent + '\0' + child;
    }

    /** A page of a {@link ChildListing}. */
    static String listingName(long listing, int page) {
        return "l" + Long.toHexString(listing) + "/" + page;
    }

    /** An upper bound for all names that start with the prefix. */
    static String after(String prefix) {
        return prefix + Character.MAX_VALUE;
    }
}
