package dev.rookery.internal.zkimport;

import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.util.MessageText;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.jute.BinaryInputArchive;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.TxnLogEntry;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.Util;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyError;

/**
 * The tree and the sessions of a stopped ZooKeeper server: its newest snapshot, and the transactions after it. Reading
 * changes no file. It is stricter than ZooKeeper, which passes over some damage.
 */
final class ZooKeeperData {
    private static final String VERSION_DIRECTORY = "version-2";
    private static final String SNAPSHOT = "snapshot";
    private static final String LOG = "log";
    private static final String ANOTHER_COPY = "use a complete copy, or the directory of another server.";

    /** The digests that {@link DataTree} computes. */
    private static final int DIGEST_VERSION = 2;

    final DataTree tree = new DataTree();
    final Set<Long> sessions = new HashSet<>();

    /** The last transaction that the tree includes. */
    long zxid;

    /** ZooKeeper's digest of the tree at {@link #zxid}, if it wrote one. */
    private @Nullable TxnDigest digest;

    private ZooKeeperData() {}

    /** An {@link IllegalArgumentException} says what is wrong with the directories. */
    static ZooKeeperData read(Path dataDirectory, Path logDirectory) {
        List<Path> snapshots = files(dataDirectory, SNAPSHOT);
        List<Path> logs = files(logDirectory, LOG);
        if (snapshots.isEmpty()) {
            throw new IllegalArgumentException(dataDirectory + " has no snapshot; name ZooKeeper's dataDir.");
        }
        if (logs.isEmpty()) {
            throw new IllegalArgumentException(
                    logDirectory + " has no transaction log; if ZooKeeper has a dataLogDir, name it with --log-dir.");
        }
        ZooKeeperData data = new ZooKeeperData();
        ZooKeeperSnapshot snapshot = data.load(snapshots.get(snapshots.size() - 1));
        for (int i = 0; i < logs.size(); i++) {
            boolean last = i == logs.size() - 1;
            if (last || firstZxid(logs.get(i + 1), LOG) > data.zxid + 1) {
                data.replay(logs.get(i), last);
            }
        }
        // A leader's zxid 0 of its epoch stands for no transaction.
        if (ZxidUtils.getCounterFromZxid(snapshot.endZxid()) != 0) {
            data.requireReached(snapshot.endZxid());
        }
        data.checkDigest();
        return data;
    }

    /** Refuses the directory unless its logs go as far as a zxid that its snapshot shows. */
    void requireReached(long shown) {
        if (shown > zxid) {
            throw new IllegalArgumentException("The snapshot shows the zxid " + hex(shown)
                    + ", but the transaction logs end at " + hex(zxid) + "; " + ANOTHER_COPY);
        }
    }

    static String hex(long zxid) {
        return "0x" + Long.toHexString(zxid);
    }

    private ZooKeeperSnapshot load(Path file) {
        Map<Long, Integer> timeouts = new HashMap<>();
        ZooKeeperSnapshot snapshot;
        try {
            snapshot = ZooKeeperSnapshot.load(file, tree, timeouts);
        } catch (IOException | RuntimeException | SnappyError e) {
            throw unreadable(file, e, "move it away to start from the snapshot before it, or " + ANOTHER_COPY);
        }
        sessions.addAll(timeouts.keySet());
        zxid = firstZxid(file, SNAPSHOT);
        digest = zxid != 0 && snapshot.digestZxid() == zxid ? snapshot.digest() : null;
        return snapshot;
    }

    /** A crash can leave an incomplete record in an earlier log. Then the next log goes on without a gap. */
    private void replay(Path file, boolean last) {
        try {
            if (!TransactionLog.read(file, this::apply) && last) {
                throw new IOException("it is cut off or torn after the zxid " + hex(zxid));
            }
        } catch (MissingTransactionsException e) {
            throw new IllegalArgumentException(
                    "The transactions between " + hex(zxid) + " and " + hex(e.nextZxid) + " are missing; "
                            + ANOTHER_COPY,
                    e);
        } catch (IOException | RuntimeException e) {
            throw unreadable(file, e, ANOTHER_COPY);
        }
    }

    private void apply(TxnLogEntry entry) {
        TxnHeader header = entry.getHeader();
        long next = header.getZxid();
        if (next <= zxid) {
            return;
        }
        if (next != zxid + 1 && ZxidUtils.getCounterFromZxid(next) != 1) {
            throw new MissingTransactionsException(next);
        }
        if (header.getType() == OpCode.createSession) {
            sessions.add(header.getClientId());
        } else if (header.getType() == OpCode.closeSession) {
            sessions.remove(header.getClientId());
        }
        // An error is no sign of damage: the snapshot may show this transaction already.
        tree.processTxn(header, entry.getTxn());
        zxid = next;
        digest = entry.getDigest();
    }

    /** This finds what the zxids cannot, such as a missing end of an epoch. */
    private void checkDigest() {
        if (digest != null
                && digest.getVersion() == DIGEST_VERSION
                && ZooKeeperServer.isDigestEnabled()
                && digest.getTreeDigest() != tree.getTreeDigest()) {
            throw new IllegalArgumentException(
                    "The tree does not match the digest that ZooKeeper wrote at " + hex(zxid) + "; " + ANOTHER_COPY);
        }
    }

    /** The files with this prefix, in the order of their zxids. */
    private static List<Path> files(Path directory, String prefix) {
        Path inner = directory.resolve(VERSION_DIRECTORY);
        try (Stream<Path> files = Files.list(Files.isDirectory(inner) ? inner : directory)) {
            return files.filter(file -> firstZxid(file, prefix) >= 0)
                    .sorted(Comparator.comparingLong(file -> firstZxid(file, prefix)))
                    .toList();
        } catch (IOException e) {
            throw new IllegalArgumentException("Cannot read " + DurableFiles.reason(e) + ".", e);
        }
    }

    /** The zxid in the file's name, or -1 if the file is of another kind. */
    private static long firstZxid(Path file, String prefix) {
        return Util.getZxidFromName(String.valueOf(file.getFileName()), prefix);
    }

    private static IllegalArgumentException unreadable(Path file, Throwable cause, String advice) {
        if (!Files.isReadable(file)) {
            return new IllegalArgumentException("Cannot read " + file + "; run the import as a user who can.", cause);
        }
        String reason = cause instanceof EOFException ? "it is cut off" : String.valueOf(cause.getMessage());
        String orLimit = reason.startsWith(BinaryInputArchive.UNREASONBLE_LENGTH)
                ? "if ZooKeeper ran with -Djute.maxbuffer, add that to ROOKERY_JAVA_OPTS, and otherwise "
                : "";
        return new IllegalArgumentException(
                file + " is damaged (" + MessageText.truncate(reason, 200) + "); " + orLimit + advice, cause);
    }

    private static final class MissingTransactionsException extends RuntimeException {
        private static final long serialVersionUID = 1;

        final long nextZxid;

        MissingTransactionsException(long nextZxid) {
            this.nextZxid = nextZxid;
        }
    }
}
