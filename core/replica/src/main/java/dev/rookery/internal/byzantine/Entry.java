package dev.rookery.internal.byzantine;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.MalformedException;

/**
 * One entry of the log.
 *
 * @param stampMillis the leader's wall clock
 */
record Entry(long stampMillis, Bundle bundle) {
    private static final int VERSION = 1;

    byte[] toBytes() {
        return bundle.write(new Encoder().number(VERSION).number(stampMillis))
                .done()
                .toArray();
    }

    static Entry read(byte[] bytes) {
        Decoder in = new Decoder(Bytes.of(bytes));
        if (in.number() != VERSION) {
            throw new MalformedException("an entry of another format");
        }
        return new Entry(in.number(), Bundle.read(in));
    }
}
