package dev.rookery.internal.zkimport;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.Adler32;
import java.util.zip.CheckedInputStream;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.InputArchive;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.apache.zookeeper.txn.TxnDigest;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot file says after its nodes. ZooKeeper goes on serving while it writes a snapshot, so the nodes may
 * show some of the transactions after the zxid in the file's name.
 *
 * @param endZxid the last such transaction, or 0 if the file does not say
 * @param digest of the tree at {@code digestZxid}
 */
record ZooKeeperSnapshot(
        long endZxid, long digestZxid, @Nullable TxnDigest digest) {
    /** A checksum, and the string "/". */
    private static final int SEAL_BYTES = Long.BYTES + Integer.BYTES + 1;

    /** From ZooKeeper 3.6 on, unless it is switched off. */
    private static final int DIGEST_BYTES = 2 * Long.BYTES + Integer.BYTES + SEAL_BYTES;

    /** From ZooKeeper 3.9 on, unless it is switched off. */
    private static final int LAST_ZXID_BYTES = Long.BYTES + SEAL_BYTES;

    /**
     * Loads the file into the empty tree. ZooKeeper's own loader would expect the parts that this JVM's settings name,
     * so the length of the rest decides here which parts there are.
     */
    static ZooKeeperSnapshot load(Path file, DataTree tree, Map<Long, Integer> sessions) throws IOException {
        try (InputStream bytes = new BufferedInputStream(SnapStream.getInputStream(file.toFile()))) {
            CheckedInputStream checked = new CheckedInputStream(bytes, new Adler32());
            InputArchive in = BinaryInputArchive.getArchive(checked);
            FileSnap.deserialize(tree, sessions, in);
            SnapStream.checkSealIntegrity(checked, in);

            int most = DIGEST_BYTES + LAST_ZXID_BYTES + 1;
            bytes.mark(most);
            int rest = bytes.readNBytes(most).length;
            bytes.reset();
            long digestZxid = 0;
            TxnDigest digest = null;
            if (rest >= DIGEST_BYTES) {
                digestZxid = in.readLong("zxid");
                digest = new TxnDigest(in.readInt("digestVersion"), in.readLong("digest"));
                SnapStream.checkSealIntegrity(checked, in);
                rest -= DIGEST_BYTES;
            }
            long lastZxid = 0;
            if (rest == LAST_ZXID_BYTES) {
                lastZxid = in.readLong("lastZxid");
                SnapStream.checkSealIntegrity(checked, in);
            } else if (rest != 0) {
                throw new IOException("its end is cut off, or unknown");
            }
            return new ZooKeeperSnapshot(Math.max(digestZxid, lastZxid), digestZxid, digest);
        }
    }
}
