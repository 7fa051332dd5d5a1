package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A command, with the time, the random seed and the caller that are the same on every replica of every destination.
 *
 * @param fullPartitions the destinations whose state the command must not grow. It is not encoded, since each destination
 *     says with its vote whether it is full.
 */
public record Invocation(Envelope envelope, long nowMillis, long seed, String caller, Set<Integer> fullPartitions) {
    /** The caller of a timer's command, and of every command in a cluster without TLS. */
    public static final String NO_CALLER = "";
    /**
     * The time of a read that has skipped the log. No clock would be consistent with the times of the writes around it.
     */
    public static final long NO_TIME = Long.MIN_VALUE;

    public Invocation(Envelope envelope, long nowMillis, long seed, String caller) {
        this(envelope, nowMillis, seed, caller, Set.of());
    }

    public Invocation withEnvelope(Envelope command) {
        return new Invocation(command, nowMillis, seed, caller, fullPartitions);
    }

    public Invocation withFullPartitions(Set<Integer> partitions) {
        return new Invocation(envelope, nowMillis, seed, caller, partitions);
    }

    /** Whether the command may write, and one of its destinations is full. */
    public boolean mayGrowFullStore() {
        return !fullPartitions.isEmpty() && !envelope.footprint().isReadOnly();
    }

    /** The command's id, as operators see it. */
    public String id() {
        return HexFormat.of().toHexDigits(seed);
    }

    /** The command's type, keys and id, for a message. */
    public String describe() {
        return MessageText.quote(envelope.type()) + " " + RowNames.describe(envelope.footprint()) + " (" + id() + ")";
    }

    public boolean skipsLog() {
        return nowMillis == NO_TIME;
    }

    public void write(Encoder out) {
        out.text(envelope.type())
                .bytes(envelope.body())
                .number(nowMillis)
                .number(seed)
                .text(caller);
    }

    /** Copies the command's bytes, since the invocation may be kept for long while another partition is down. */
    public static Invocation read(Decoder in) {
        return new Invocation(Envelope.read(in.text(), in.bytes().copy()), in.number(), in.number(), in.text());
    }

    /**
     * The seed of a session's command, or of a partition's timer if there is no session. Two commands are unlikely to
     * have the same seed.
     */
    public static long seedOf(int partition, long session, long number) {
        return (session * 0x9E3779B97F4A7C15L + number) * 1031 + partition;
    }

    /** The seed of the run that a leader logs after the run with this seed has needed more keys. */
    public static long rerunSeed(long missed) {
        return Hashes.of(missed, 1);
    }

    /**
     * One invocation for each key of the footprint that passes the filter, limited to that key, and with its own seed.
     */
    List<Invocation> steps(Predicate<String> filter) {
        List<Footprint.Entry> entries = envelope.footprint().entries();
        List<Invocation> steps = new ArrayList<>();
        for (int from = 0, to = 1; from < entries.size(); to++) {
            String key = entries.get(from).key();
            if (to == entries.size() || !entries.get(to).key().equals(key)) {
                if (filter.test(key)) {
                    Footprint own = Footprint.of(entries.subList(from, to).toArray(Footprint.Entry[]::new));
                    steps.add(new Invocation(
                            new Envelope(envelope.type(), own, envelope.payload()),
                            nowMillis,
                            seed * 0x9E3779B97F4A7C15L + from,
                            caller));
                }
                from = to;
            }
        }
        return steps;
    }
}
