package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.WireName;
import dev.rookery.internal.volery.wire.EventType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * The event that lists one command's changes to a shard. All later changes to that shard have a zxid above
 * {@code through}.
 */
@Encoded(ShardChanges.Format.class)
@WireName("Changes")
public record ShardChanges(long through, List<Change> changes) {
    /** One change. The index orders changes that share a zxid. The ACL decides who may be notified. */
    @SuppressWarnings("ArrayRecordComponent") // Changes are never compared.
    public record Change(long zxid, int index, EventType type, String path, byte[] acl) {
        /** The zxid of a missed change, whose real zxid is unknown. */
        public static final long NO_ZXID = -1;

        void write(DataOutput out) throws IOException {
            out.writeLong(zxid);
            out.writeInt(index);
            out.writeByte(type.number);
            CodecSupport.writeText(out, path);
            CodecSupport.writeBytes(out, acl);
        }

        static Change read(DataInput in) throws IOException {
            return new Change(
                    in.readLong(),
                    in.readInt(),
                    EventType.of(in.readByte()),
                    CodecSupport.readText(in),
                    CodecSupport.readBytes(in));
        }
    }

    static final class Format implements Codec<ShardChanges> {
        private static final int VERSION = 1;

        @Override
        public void write(ShardChanges event, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(event.through);
            CodecSupport.writeList(out, event.changes, change -> change.write(out));
        }

        @Override
        public ShardChanges read(DataInput in) throws IOException {
            CodecSupport.expectVersion(in, VERSION);
            return new ShardChanges(in.readLong(), CodecSupport.readList(in, () -> Change.read(in)));
        }
    }
}
