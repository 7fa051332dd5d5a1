package dev.rookery.example;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.ReadOnly;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** The target of a reference, with a codec that calls an unmarked method. */
@Encoded(Tally.Format.class)
final class Tally extends Box.Content {
    int count;

    int count() {
        return count;
    }

    @Override
    @ReadOnly
    String show() {
        return "tally " + count;
    }

    static final class Format implements Codec<Tally> {
        @Override
        public void write(Tally tally, DataOutput out) throws IOException {
            out.writeInt(tally.count());
        }

        @Override
        public Tally read(DataInput in) throws IOException {
            Tally tally = new Tally();
            tally.count = in.readInt();
            return tally;
        }
    }
}
