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

    /** A request as its owner gets it. See {@link #withHeader}. */
    record Received(int round, int usedRows, List<Read> reads) {}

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
            scan.range().write(next.flag(true));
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

    /**
     * Completes a request.
     *
     * @param round how many lookaheads came before
     * @param usedRows how many objects the command has used since the one before
     * @param reads from {@link #encode}
     */
    static ByteSlice withHeader(int round, int usedRows, ByteSlice reads) {
        return new Encoder().number(round).number(usedRows).raw(reads).done();
    }

    /** The reverse of {@link #withHeader}. */
    static Received decode(ByteSlice request) {
        Decoder in = new Decoder(request);
        int round = in.integer();
        int usedRows = in.integer();
        List<Read> reads = new ArrayList<>();
        while (in.hasMore()) {
            String key = in.text();
            reads.add(in.flag() ? new Scan(key, NameRange.read(in)) : new Get(key, in.text()));
        }
        return new Received(round, usedRows, reads);
    }
}
