package dev.rookery.internal.state;

import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A logged command, with the time and the chance that belong to it on every replica of every destination. */
public record Invocation(Envelope envelope, long nowMillis, long seed) {
    public void write(Encoder out) {
        out.text(envelope.type()).bytes(envelope.body()).number(nowMillis).number(seed);
    }

    /** The result has bytes of its own, since it may be kept while another partition is down. */
    public static Invocation read(Decoder in) {
        return new Invocation(Envelope.read(in.text(), in.bytes().copy()), in.number(), in.number());
    }

    /** The seed of a session's command, or with no session of a partition's timer. No two are likely to have the same. */
    public static long seedOf(int partition, long session, long number) {
        return (session * 0x9E3779B97F4A7C15L + number) * 1031 + partition;
    }

    /** One for each key of the footprint, limited to that key, and with chance of its own. */
    List<Invocation> steps() {
        Map<String, List<Footprint.Entry>> byKey = envelope.footprint().entries().stream()
                .collect(Collectors.groupingBy(Footprint.Entry::key, LinkedHashMap::new, Collectors.toList()));
        List<Invocation> steps = new ArrayList<>(byKey.size());
        for (List<Footprint.Entry> entries : byKey.values()) {
            Envelope step = new Envelope(
                    envelope.type(), Footprint.of(entries.toArray(Footprint.Entry[]::new)), envelope.payload());
            steps.add(new Invocation(step, nowMillis, seed * 0x9E3779B97F4A7C15L + steps.size()));
        }
        return steps;
    }
}
