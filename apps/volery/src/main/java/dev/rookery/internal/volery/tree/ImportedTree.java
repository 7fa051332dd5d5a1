package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.ZnodePaths;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.StatPersisted;
import org.jspecify.annotations.Nullable;

/** Turns ZooKeeper's nodes, other than ephemerals, into the objects and timers that Volery would have stored for them. */
public final class ImportedTree {
    /** The time to live that marks a container. */
    public static final long CONTAINER = Znode.CONTAINER;

    public interface Sink {
        void object(String key, String name, PRObject object);

        void timer(String key, String name, long dueMillis, Command<?> command);
    }

    private final Sink sink;
    private final long nowMillis;
    private final long[] nodesByShard = new long[Shards.COUNT];

    public ImportedTree(Sink sink, long nowMillis) {
        this.sink = sink;
        this.nowMillis = nowMillis;
    }

    /** Whether Volery has its own node at this path, in place of ZooKeeper's node and all below it. */
    public static boolean isReplaced(String path) {
        return path.equals(Tree.CONFIG) || path.equals(Tree.QUOTA);
    }

    /**
     * Adds a node. An {@link IllegalArgumentException} says which of Volery's limits it exceeds.
     *
     * @param stat as ZooKeeper stores it, where {@code cversion} counts only the children that were created
     * @param ttlMillis the time to live, {@link #CONTAINER}, or 0
     * @param children the paths of the children that are added too
     */
    public void add(
            String path,
            byte @Nullable [] data,
            List<ACL> acl,
            StatPersisted stat,
            long ttlMillis,
            List<String> children) {
        Znode node = new Znode();
        node.czxid = stat.getCzxid();
        node.mzxid = stat.getMzxid();
        node.pzxid = stat.getPzxid();
        node.ctime = stat.getCtime();
        node.mtime = stat.getMtime();
        node.version = stat.getVersion();
        node.aversion = stat.getAversion();
        node.births = stat.getCversion();
        node.ttlMillis = ttlMillis;
        node.acl = Acls.imported(acl);
        node.holdData(data);
        require(ZnodePaths.isValid(path), "its path is invalid, or longer than " + ZnodePaths.MAX_BYTES + " bytes");
        require(node.acl.length <= Acls.MAX_BYTES, "its ACL is larger than " + Acls.MAX_BYTES + " bytes");
        require(node.dataLength <= Jute.MAX_FRAME_BYTES, "its data is larger than " + Jute.MAX_FRAME_BYTES + " bytes");

        String key = Shards.key(path);
        node.children = Tree.BUILT_IN.getOrDefault(path, List.of()).size();
        for (String child : children) {
            if (!Tree.BUILT_IN.containsKey(child)) {
                node.children++;
                sink.object(key, Shards.childName(path, ZnodePaths.name(child)), new IndexEntry());
            }
        }
        sink.object(key, Shards.nodeName(path), node);
        if (node.isLarge()) {
            sink.object(key, Shards.dataName(path), LargeData.of(Objects.requireNonNull(data)));
        }
        if (node.isIdle()) {
            sink.timer(key, path, node.expiryMillis(nowMillis), new ExpireNode(path));
        }
        nodesByShard[Shards.of(path)] += Tree.BUILT_IN.containsKey(path) ? 0 : 1;
    }

    /** Adds the shards' counts, and sets their clocks, so that every later zxid is higher than this one. */
    public void finish(long zxid) {
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            ShardStats stats = new ShardStats();
            stats.zxid = zxid;
            stats.nodes = nodesByShard[shard];
            sink.object(Shards.key(shard), "", stats);
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
