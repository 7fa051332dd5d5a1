package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A shard's clock and counts. */
@Encoded(ShardStats.Format.class)
@WireName("Tally")
public final class ShardStats extends PRObject {
    /** The shard's clock. Every later change in the shard gets a higher zxid. */
    long zxid;

    long nodes;
    long ephemerals;

    /** A copy, for the caller to change and store. */
    static ShardStats of(StateAccess state, String key) {
        ShardStats stored = state.get(ShardStats.class, key, "");
        ShardStats copy = new ShardStats();
        if (stored != null) {
            copy.zxid = stored.zxid;
            copy.nodes = stored.nodes;
            copy.ephemerals = stored.ephemerals;
        }
        return copy;
    }

    static final class Format implements Codec<ShardStats> {
        private static final int VERSION = 1;

        @Override
        public void write(ShardStats stats, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(stats.zxid);
            out.writeLong(stats.nodes);
            out.writeLong(stats.ephemerals);
        }

        @Override
        public ShardStats read(DataInput in) throws IOException {
            CodecSupport.expectVersion(in, VERSION);
            ShardStats stats = new ShardStats();
            stats.zxid = in.readLong();
            stats.nodes = in.readLong();
            stats.ephemerals = in.readLong();
            return stats;
        }
    }
}
