package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.ZnodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Reads the stored nodes, and ZooKeeper's built-in nodes. A built-in node is stored only after it has been changed. */
record Tree(StateAccess state) {
    static final String SYSTEM = "/zookeeper";
    static final String CONFIG = "/zookeeper/config";
    static final String QUOTA = "/zookeeper/quota";

    /** The built-in nodes, each with its children. */
    static final Map<String, List<String>> BUILT_IN = Map.of(
            ZnodePaths.ROOT,
            List.of(ZnodePaths.name(SYSTEM)),
            SYSTEM,
            List.of(ZnodePaths.name(CONFIG), ZnodePaths.name(QUOTA)),
            CONFIG,
            List.of(),
            QUOTA,
            List.of());

    /** More names than these would not fit in a result, so the call fails and {@link ChildListing} takes over. */
    private static final int MAX_LISTED = 1 << 20;

    private static final int PAGE = 4096;

    /** Returns the node, or null if there is none. The caller must not modify it. */
    @Nullable
    Znode find(String path) {
        Znode stored = state.get(Znode.class, Shards.key(path), Shards.nodeName(path));
        return stored == null && BUILT_IN.containsKey(path) ? builtIn(path) : stored;
    }

    byte @Nullable [] data(String path, Znode node) {
        if (!node.isLarge()) {
            return node.dataLength == Znode.NO_DATA ? null : node.small;
        }
        return Objects.requireNonNull(state.get(LargeData.class, Shards.key(path), Shards.dataName(path))).bytes;
    }

    List<String> children(String path, Znode node) {
        List<String> children = new ArrayList<>(BUILT_IN.getOrDefault(path, List.of()));
        if (node.children > children.size()) {
            String prefix = Shards.childName(path, "");
            names(Shards.key(path), prefix, MAX_LISTED).forEach(name -> children.add(name.substring(prefix.length())));
        }
        return children;
    }

    /** The names that follow the given one, without the built-in children. */
    List<String> storedChildren(String path, String after, int limit) {
        String prefix = Shards.childName(path, "");
        return state
                .scan(IndexEntry.class, Shards.key(path), prefix + after + '\0', Shards.after(prefix), limit)
                .keySet()
                .stream()
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    List<String> ephemerals(long session, String prefix) {
        return ephemerals(session, prefix, MAX_LISTED);
    }

    List<String> ephemerals(long session, String prefix, int limit) {
        return List.copyOf(names(Shards.home(session), prefix, limit));
    }

    /** How many nodes of one shard lie below the path. */
    long countBelow(String path, String key) {
        String prefix = path.equals(ZnodePaths.ROOT) ? path : path + "/";
        long count = BUILT_IN.keySet().stream()
                .filter(known -> known.startsWith(prefix)
                        && !known.equals(path)
                        && Shards.key(known).equals(key))
                .filter(known -> state.get(Znode.class, key, Shards.nodeName(known)) == null)
                .count();
        String last = Shards.nodeName(prefix);
        String end = Shards.after(last);
        while (true) {
            SortedMap<String, Znode> page = state.scan(Znode.class, key, last + '\0', end, PAGE);
            count += page.size();
            if (page.size() < PAGE) {
                return count;
            }
            last = page.lastKey();
        }
    }

    private Set<String> names(String key, String prefix, int limit) {
        return state.scan(IndexEntry.class, key, prefix, Shards.after(prefix), limit)
                .keySet();
    }

    private static Znode builtIn(String path) {
        Znode node = new Znode();
        node.children = BUILT_IN.getOrDefault(path, List.of()).size();
        if (path.equals(CONFIG)) {
            node.acl = Acls.forAnyone(Acls.READ);
            node.aversion = -1;
        }
        return node;
    }
}
