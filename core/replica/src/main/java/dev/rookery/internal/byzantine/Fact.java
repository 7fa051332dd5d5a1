package dev.rookery.internal.byzantine;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Sha256;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What counts once f + 1 replicas of the partition {@code from} vouch for it: a message of that partition's, or in the partition
 * itself, that a timer is due. Logging one again is harmless.
 */
record Fact(int from, Bytes content) {
    /** In one voucher. */
    static final int MAX_VOUCHED = 64;

    /** The content is the time, and the command that fires it. */
    static Fact ofTimer(int partition, long dueMillis, Envelope fire) {
        return new Fact(
                partition, new Encoder().number(dueMillis).raw(fire.body()).done());
    }

    /** The body of a voucher for these. */
    static Bytes voucher(List<Fact> facts) {
        Encoder out = new Encoder();
        facts.forEach(fact -> out.raw(fact.hash()));
        return out.done();
    }

    static List<Bytes> vouchedIn(Bytes voucher) {
        if (voucher.length() % Sha256.BYTES != 0 || voucher.length() > MAX_VOUCHED * Sha256.BYTES) {
            throw new MalformedException("a voucher of " + voucher.length() + " bytes");
        }
        return IntStream.range(0, voucher.length() / Sha256.BYTES)
                .mapToObj(i -> new Bytes(voucher.array(), voucher.offset() + i * Sha256.BYTES, Sha256.BYTES))
                .toList();
    }

    Bytes hash() {
        return Sha256.of(new Encoder().flag(true).number(from).done(), content);
    }

    void write(Encoder out) {
        out.number(from).bytes(content);
    }

    static Fact read(Decoder in) {
        return new Fact(in.upTo(Limits.MAX_PARTITIONS), in.bytes().copy());
    }
}
