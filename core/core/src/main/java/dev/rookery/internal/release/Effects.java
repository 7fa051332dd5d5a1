package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.protocol.Outcome;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the service's code did in a command's last run.
 *
 * @param results those of {@link dev.rookery.internal.dispatch.HandlerRunner#call} that are not null, and the requests of lookaheads, by id
 * @param calls the calls on the transactions' views, as an {@link EffectRecorder} encodes them
 */
record Effects(Outcome outcome, Map<Long, ByteSlice> results, ByteSlice calls) {
    static Effects read(ByteSlice encoded) {
        Decoder in = new Decoder(encoded);
        Outcome outcome = Outcome.read(in);
        Map<Long, ByteSlice> results = new TreeMap<>();
        for (int left = in.count(); left > 0; left--) {
            results.put(in.number(), in.bytes());
        }
        // The session keeps the outcome, which must not hold the writes in memory.
        return new Effects(new Outcome(outcome.kind(), outcome.body().copy()), results, in.rest());
    }

    ByteSlice encode() {
        Encoder out = new Encoder(calls.length() + outcome.body().length() + 32);
        outcome.write(out);
        return out.list(
                        results.entrySet(),
                        (result, to) -> to.number(result.getKey()).bytes(result.getValue()))
                .raw(calls)
                .done();
    }
}
