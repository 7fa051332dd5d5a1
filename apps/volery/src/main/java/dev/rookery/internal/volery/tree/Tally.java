package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A shard's clock and counts. */
@Encoded(Tally.Format.class)
public final class Tally extends PRObject {
    /** Every later change in the shard gets a higher one. */
    long zxid;

    long nodes;
    long ephemerals;

    /** A copy, for the caller to change and store. */
    static Tally of(State state, String key) {
        Tally stored = state.get(Tally.class, key, "");
        Tally copy = new Tally();
        if (stored != null) {
            copy.zxid = stored.zxid;
            copy.nodes = stored.nodes;
            copy.ephemerals = stored.ephemerals;
        }
        return copy;
    }

    static final class Format implements Codec<Tally> {
        private static final int VERSION = 1;

        @Override
        public void write(Tally tally, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(tally.zxid);
            out.writeLong(tally.nodes);
            out.writeLong(tally.ephemerals);
        }

        @Override
        public Tally read(DataInput in) throws IOException {
            Fields.expectVersion(in, VERSION);
            Tally tally = new Tally();
            tally.zxid = in.readLong();
            tally.nodes = in.readLong();
            tally.ephemerals = in.readLong();
            return tally;
        }
    }
}
