package dev.rookery.internal.state;

import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Envelope;

/** A logged command, with the time and the chance that belong to it on every replica of every destination. */
public record Invocation(Envelope envelope, long nowMillis, long seed) {
    public void write(Encoder out) {
        out.text(envelope.type()).bytes(envelope.body()).number(nowMillis).number(seed);
    }

    /** The result has bytes of its own, since it may be kept while another partition is down. */
    public static Invocation read(Decoder in) {
        return new Invocation(Envelope.read(in.text(), in.bytes().copy()), in.number(), in.number());
    }
}
