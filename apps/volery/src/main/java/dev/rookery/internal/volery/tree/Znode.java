package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * A node. Large data is stored apart, as {@link LargeData}, so that it is not sent between partitions with the node. A
 * stored node is replaced, never modified.
 */
@Encoded(Znode.Format.class)
public final class Znode extends PRObject {
    /** The {@link #dataLength} of null data, which clients distinguish from empty data. */
    static final int NO_DATA = -1;

    /** The {@link #ttlMillis} of a container. */
    static final long CONTAINER = -1;

    static final int MAX_SMALL_BYTES = 2048;

    /** How long an emptied container stays, in case it gets another child. */
    private static final long CONTAINER_GRACE_MILLIS = 5000;

    long czxid;
    long mzxid;
    long pzxid;
    long ctime;
    long mtime;
    int version;
    int aversion;
    int dataLength;
    int children;

    /** The number of children ever created under this node, which is the counter for sequential children. */
    int births;

    /** The session of an ephemeral node, or 0. */
    long owner;

    /** The time to live, {@link #CONTAINER}, or 0 for a node that never expires. */
    long ttlMillis;

    byte[] acl = Acls.OPEN;

    /** The data, unless it is large. */
    byte[] small = CodecSupport.NO_BYTES;

    Znode copy() {
        Znode copy = new Znode();
        copy.czxid = czxid;
        copy.mzxid = mzxid;
        copy.pzxid = pzxid;
        copy.ctime = ctime;
        copy.mtime = mtime;
        copy.version = version;
        copy.aversion = aversion;
        copy.dataLength = dataLength;
        copy.children = children;
        copy.births = births;
        copy.owner = owner;
        copy.ttlMillis = ttlMillis;
        copy.acl = acl;
        copy.small = small;
        return copy;
    }

    boolean isLarge() {
        return dataLength > MAX_SMALL_BYTES;
    }

    void holdData(byte @Nullable [] data) {
        dataLength = data == null ? NO_DATA : data.length;
        small = data == null || data.length == 0 || isLarge() ? CodecSupport.NO_BYTES : data;
    }

    Stat stat() {
        int deaths = births - children;
        return new Stat(
                czxid,
                mzxid,
                ctime,
                mtime,
                version,
                births + deaths,
                aversion,
                owner,
                Math.max(0, dataLength),
                children,
                pzxid);
    }

    /** Whether the node expires unless it is changed. A container expires only after it has had a child. */
    boolean isIdle() {
        return children == 0 && (ttlMillis > 0 || (ttlMillis == CONTAINER && births != 0));
    }

    /** When a node that is idle from now on expires. */
    long expiryMillis(long nowMillis) {
        return ttlMillis > 0 ? mtime + ttlMillis : nowMillis + CONTAINER_GRACE_MILLIS;
    }

    static final class Format implements Codec<Znode> {
        private static final int VERSION = 1;

        @Override
        public void write(Znode node, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(node.czxid);
            out.writeLong(node.mzxid);
            out.writeLong(node.pzxid);
            out.writeLong(node.ctime);
            out.writeLong(node.mtime);
            out.writeInt(node.version);
            out.writeInt(node.aversion);
            out.writeInt(node.dataLength);
            out.writeInt(node.children);
            out.writeInt(node.births);
            out.writeLong(node.owner);
            out.writeLong(node.ttlMillis);
            CodecSupport.writeBytes(out, node.acl);
            CodecSupport.writeBytes(out, node.small);
        }

        @Override
        public Znode read(DataInput in) throws IOException {
            CodecSupport.expectVersion(in, VERSION);
            Znode node = new Znode();
            node.czxid = in.readLong();
            node.mzxid = in.readLong();
            node.pzxid = in.readLong();
            node.ctime = in.readLong();
            node.mtime = in.readLong();
            node.version = in.readInt();
            node.aversion = in.readInt();
            node.dataLength = in.readInt();
            node.children = in.readInt();
            node.births = in.readInt();
            node.owner = in.readLong();
            node.ttlMillis = in.readLong();
            node.acl = CodecSupport.readBytes(in);
            node.small = CodecSupport.readBytes(in);
            return node;
        }
    }
}
