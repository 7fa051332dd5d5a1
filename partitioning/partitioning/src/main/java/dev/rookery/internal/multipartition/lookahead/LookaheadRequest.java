package dev.rookery.internal.multipartition.lookahead;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.store.NameRange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The reads that one lookahead has made of one partition's objects, and that no earlier lookahead has answered. */
final class LookaheadRequest {
    sealed interface Read {
        String key();
    }

    record Get(String key, String name) implements Read {}

    record Scan(String key, NameRange range) implements Read {}

    /** Less than the smallest limit on a value. */
    private static final int MAX_BYTES = 1 << 20;

    private final Set<Read> reads = new HashSet<>();
    private final Encoder out = new Encoder();
    private final int maxReads;

    /** @param round how many lookaheads the command has made before this one */
    LookaheadRequest(int round) {
        // A handler that reads until it finds no object never finds one among stand-ins, so the first limit is low.
        maxReads = round == 0 ? 1024 : 4096;
    }

    /** Adds a read, unless the request is full. Returns whether the request has it. */
    boolean add(Read read) {
        if (reads.contains(read)) {
            return true;
        }
        Encoder next = new Encoder().text(read.key());
        if (read instanceof Get get) {
            next.flag(false).text(get.name());
        } else if (read instanceof Scan scan) {
            NameRange range = scan.range();
            next.flag(true)
                    .text(range.from())
                    .text(range.to())
                    .number(range.limit())
                    .flag(range.descending());
        }
        if (reads.size() == maxReads || next.size() > MAX_BYTES - out.size()) {
            return false;
        }
        reads.add(read);
        out.raw(next.done());
        return true;
    }

    /** The reads, in the order in which the handler made them. */
    ByteSlice encode() {
        return out.done();
    }

    static List<Read> decode(Decoder in) {
        List<Read> reads = new ArrayList<>();
        while (in.hasMore()) {
            String key = in.text();
            reads.add(
                    in.flag()
                            ? new Scan(key, new NameRange(in.text(), in.text(), in.integer(), in.flag()))
                            : new Get(key, in.text()));
        }
        return reads;
    }
}
