package dev.rookery.internal.zkimport;

import dev.rookery.Admin;
import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.internal.admin.backup.BackupFile;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.util.MessageText;
import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.ImportedTree;
import dev.rookery.internal.volery.wire.ZnodePaths;
import dev.rookery.volery.Volery;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.server.DataNode;

/**
 * Loads a ZooKeeper data directory into an empty cluster. The whole tree is first written as a backup. So every refusal
 * comes before the cluster is changed, and the restore keeps the cluster from serving half of the tree.
 */
public final class ZooKeeperImport {
    /**
     * What an import has loaded, and what it has left out.
     *
     * @param zxid ZooKeeper's last transaction
     * @param nodes those that were imported, with the root and {@code /zookeeper}
     * @param nodesWithUnknownSchemes those whose ACLs have entries that no client of Volery can match
     */
    public record Report(
            String zxid,
            long nodes,
            long droppedSessions,
            long droppedEphemerals,
            long droppedQuotas,
            long nodesWithUnknownSchemes) {}

    private static final Set<String> SCHEMES =
            Set.of(AuthInfo.ANYONE.scheme(), AuthInfo.IP, AuthInfo.DIGEST, AuthInfo.SASL, AuthInfo.X509);

    /** Leaves Volery's clocks room to rise. */
    private static final long MAX_ZXID = 1L << 62;

    /** ZooKeeper stores a time to live in the low bits of a node's owner, under one of two marks. */
    private static final int TTL_BITS = 40;

    private static final long TTL_MARK = 0xff0000;
    private static final long TTL_MARK_OF_3_5_3 = 0x800000;
    private static final long CONTAINER_OWNER = Long.MIN_VALUE;

    private final ZooKeeperData data;
    private long nodes;
    private long ephemerals;
    private long nodesWithUnknownSchemes;

    private ZooKeeperImport(ZooKeeperData data) {
        this.data = data;
    }

    /**
     * Reads the directories, and restores them into the admin's cluster.
     *
     * @throws IllegalArgumentException if they are damaged or incomplete, or the cluster is not empty
     * @throws IllegalStateException if the cluster does not answer in time. The same call can then be made again.
     */
    public static Report run(Path dataDirectory, Path logDirectory, Admin admin) {
        try {
            Path scratch = Files.createTempDirectory("rookery-import");
            Path backup = scratch.resolve("backup");
            // The backup holds all of ZooKeeper's data, so it must also go if a signal ends the import.
            scratch.toFile().deleteOnExit();
            backup.toFile().deleteOnExit();
            try {
                Report report =
                        new ZooKeeperImport(ZooKeeperData.read(dataDirectory, logDirectory)).write(scratch, backup);
                admin.restore(backup, new Volery());
                return report;
            } finally {
                Files.deleteIfExists(backup);
                Files.delete(scratch);
            }
        } catch (OutOfMemoryError e) {
            throw new IllegalStateException("The tree does not fit in the heap; raise -Xmx in ROOKERY_JAVA_OPTS.", e);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot use the temporary directory: " + DurableFiles.reason(e) + ".", e);
        }
    }

    private Report write(Path directory, Path backup) {
        if (data.zxid > MAX_ZXID) {
            throw new IllegalArgumentException("The zxid " + ZooKeeperData.hex(data.zxid) + " is too high for Volery.");
        }
        try (SnapshotFile blocks = SnapshotFile.in(directory)) {
            blocks.append(BackupFile.toBlock(new BackupFile.Header(token(), 1, "")));
            SnapshotWriter writer = new SnapshotWriter(LogPosition.START, blocks::append);
            ImportedTree tree = new ImportedTree(new BackupSink(writer), System.currentTimeMillis());
            Deque<String> paths = new ArrayDeque<>(List.of(ZnodePaths.ROOT));
            while (!paths.isEmpty()) {
                add(paths.pop(), tree).forEach(paths::push);
            }
            tree.finish(expiryZxid());
            writer.end();
            blocks.commit(backup);
        }
        return new Report(
                ZooKeeperData.hex(data.zxid),
                nodes,
                data.sessions.size(),
                ephemerals,
                quotas(),
                nodesWithUnknownSchemes);
    }

    /** The same for the same data, so that an interrupted import can be run again. */
    private long token() {
        long token = data.zxid;
        for (long part :
                new long[] {data.tree.getNodeCount(), data.tree.approximateDataSize(), data.tree.getTreeDigest()}) {
            token = token * 0x9E3779B97F4A7C15L + part;
        }
        return token << 1 | 1;
    }

    /** The ephemerals go as if one more transaction had ended all sessions. */
    private long expiryZxid() {
        return data.zxid + 1;
    }

    /** Adds the node, and returns the children that are to be added. */
    private List<String> add(String path, ImportedTree tree) {
        DataNode node = data.tree.getNode(path);
        StatPersisted stat = node.stat;
        data.requireReached(Math.max(stat.getMzxid(), stat.getPzxid()));
        List<String> children = new ArrayList<>();
        for (String name : node.getChildren()) {
            String child = (path.equals(ZnodePaths.ROOT) ? path : path + "/") + name;
            if (ImportedTree.isReplaced(child)) {
                continue;
            }
            long owner = data.tree.getNode(child).stat.getEphemeralOwner();
            if (owner != 0 && ttlMillis(owner) == 0) {
                ephemerals++;
                stat.setPzxid(expiryZxid());
            } else {
                children.add(child);
            }
        }
        List<ACL> acl = acl(path, node);
        try {
            tree.add(path, node.getData(), acl, stat, ttlMillis(stat.getEphemeralOwner()), children);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "Volery cannot hold the node " + MessageText.quote(path) + ", since " + e.getMessage()
                            + "; change it in ZooKeeper first.",
                    e);
        }
        nodes++;
        nodesWithUnknownSchemes +=
                acl.stream().allMatch(entry -> SCHEMES.contains(entry.getId().getScheme())) ? 0 : 1;
        return children;
    }

    private List<ACL> acl(String path, DataNode node) {
        try {
            return data.tree.getACL(node);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "The snapshot lacks the ACL of " + MessageText.quote(path)
                            + "; use the directory of another server.",
                    e);
        }
    }

    /** The time to live that the owner stands for, {@link ImportedTree#CONTAINER}, or 0 if it is none or a session. */
    private long ttlMillis(long owner) {
        if (owner == CONTAINER_OWNER) {
            return ImportedTree.CONTAINER;
        }
        long mark = owner >>> TTL_BITS;
        boolean marked = mark == TTL_MARK || mark == TTL_MARK_OF_3_5_3;
        return marked && !data.sessions.contains(owner) ? owner & ((1L << TTL_BITS) - 1) : 0;
    }

    private long quotas() {
        long quotas = 0;
        Deque<String> paths = new ArrayDeque<>(List.of(Quotas.quotaZookeeper));
        while (!paths.isEmpty()) {
            String path = paths.pop();
            DataNode node = data.tree.getNode(path);
            if (node != null) {
                quotas += node.getChildren().contains(Quotas.limitNode) ? 1 : 0;
                node.getChildren().forEach(name -> paths.push(path + "/" + name));
            }
        }
        return quotas;
    }

    private record BackupSink(SnapshotWriter writer) implements ImportedTree.Sink {
        @Override
        public void object(String key, String name, PRObject object) {
            writer.object(key, name, TypeCodec.stored(object.getClass()).encodeNamed(object));
        }

        @Override
        public void timer(String key, String name, long dueMillis, Command<?> command) {
            Timer timer =
                    new Timer(dueMillis, 0, CommandType.of(command.getClass()).envelope(command));
            writer.object(key, Timer.PREFIX + name, timer.encode());
        }
    }
}
