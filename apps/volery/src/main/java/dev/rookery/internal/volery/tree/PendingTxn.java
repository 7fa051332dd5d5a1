package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;
import dev.rookery.internal.volery.wire.EventType;
import dev.rookery.internal.volery.wire.ZnodePaths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The uncommitted changes of one zxid. Reads see these changes, but nothing is stored before {@link #commit}, so a
 * multi that fails has no effect.
 */
final class PendingTxn {
    private final StateAccess state;
    private final ZxidClock clock;
    private final long zxid;

    /** Null stands for a deleted node. */
    private final Map<String, @Nullable Znode> nodes = new LinkedHashMap<>();

    private final List<Runnable> effects = new ArrayList<>();

    PendingTxn(StateAccess state, ZxidClock clock) {
        this.state = state;
        this.clock = clock;
        this.zxid = clock.next();
    }

    @Nullable
    Znode find(String path) {
        return nodes.containsKey(path) ? nodes.get(path) : new Tree(state).find(path);
    }

    /** The caller has set the new node's ACL, owner and time to live. */
    void create(String path, Znode node, byte @Nullable [] data) {
        node.czxid = zxid;
        node.pzxid = zxid;
        node.ctime = state.nowMillis();
        storeData(path, node, data);
        record(EventType.CREATED, path, node);
        updateIndexes(path, node, true);
    }

    Znode setData(String path, Znode old, byte @Nullable [] data) {
        Znode node = old.copy();
        node.version++;
        storeData(path, node, data);
        record(EventType.DATA_CHANGED, path, node);
        return node;
    }

    Znode setAcl(String path, Znode old, byte[] acl) {
        Znode node = old.copy();
        node.aversion++;
        node.acl = acl;
        nodes.put(path, node);
        return node;
    }

    void delete(String path, Znode node) {
        nodes.put(path, null);
        if (node.isLarge()) {
            set(Shards.key(path), Shards.dataName(path), null);
        }
        if (node.ttlMillis != 0) {
            effects.add(() -> state.cancel(Shards.key(path), path));
        }
        record(EventType.DELETED, path, node);
        updateIndexes(path, node, false);
    }

    void commit() {
        clock.advanceTo(zxid);
        effects.forEach(Runnable::run);
        nodes.forEach((path, node) -> {
            state.set(Shards.key(path), Shards.nodeName(path), node);
            if (node != null && node.isIdle()) {
                state.schedule(Shards.key(path), path, node.expiryMillis(state.nowMillis()), new ExpireNode(path));
            }
        });
    }

    private void storeData(String path, Znode node, byte @Nullable [] data) {
        if (data != null && data.length > Znode.MAX_SMALL_BYTES) {
            set(Shards.key(path), Shards.dataName(path), LargeData.of(data));
        } else if (node.isLarge()) {
            set(Shards.key(path), Shards.dataName(path), null);
        }
        node.holdData(data);
        node.mzxid = zxid;
        node.mtime = state.nowMillis();
        nodes.put(path, node);
    }

    /** Adds a node to the lists of its parent and its session, or removes it from them. */
    private void updateIndexes(String path, Znode node, boolean listed) {
        String parentPath = ZnodePaths.parent(path);
        Znode parent = Objects.requireNonNull(find(parentPath)).copy();
        parent.children += listed ? 1 : -1;
        parent.births += listed ? 1 : 0;
        parent.pzxid = zxid;
        nodes.put(parentPath, parent);
        set(
                Shards.key(parentPath),
                Shards.childName(parentPath, ZnodePaths.name(path)),
                listed ? new IndexEntry() : null);
        if (node.owner != 0) {
            set(Shards.home(node.owner), path, listed ? new IndexEntry() : null);
        }
        record(EventType.CHILDREN_CHANGED, parentPath, parent);
    }

    private void set(String key, String name, @Nullable PRObject object) {
        effects.add(() -> state.set(key, name, object));
    }

    private void record(EventType type, String path, Znode node) {
        effects.add(() -> clock.record(type, path, node));
    }
}
