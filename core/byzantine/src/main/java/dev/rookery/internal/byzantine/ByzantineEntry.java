package dev.rookery.internal.byzantine;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;

/**
 * One entry of the log.
 *
 * @param stampMillis the leader's wall clock
 */
record ByzantineEntry(long stampMillis, SignedBatch batch) {
    private static final int VERSION = 1;

    byte[] toBytes() {
        return batch.write(new Encoder().number(VERSION).number(stampMillis))
                .done()
                .toArray();
    }

    static ByzantineEntry read(byte[] bytes) {
        Decoder in = new Decoder(ByteSlice.of(bytes));
        if (in.number() != VERSION) {
            throw new MalformedException("an entry of another format");
        }
        return new ByzantineEntry(in.number(), SignedBatch.read(in));
    }
}
