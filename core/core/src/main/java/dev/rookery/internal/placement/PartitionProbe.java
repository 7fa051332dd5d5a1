package dev.rookery.internal.placement;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.Collection;
import java.util.List;

/**
 * A query to one partition before a placement change: whether the partition is healthy, and how
 * many bytes some of its slots or keys hold. The probe goes through that partition's log, so the answer shows that the
 * partition can order commands, and cannot come from a deposed leader.
 *
 * @param slots the slots to measure; if there are none, the keys of the footprint are measured
 * @param maxBytes measuring stops once this total is reached, so a probe with 0 measures nothing
 */
public record PartitionProbe(List<Integer> slots, Footprint footprint, int maxBytes) {

    /** Measures nothing. */
    public static final PartitionProbe HEALTH = new PartitionProbe(List.of(), Footprint.of(), 0);

    /** Measures the keys that the oracle cannot place and those that it places everywhere, as if they were two slots. */
    public static final PartitionProbe BEFORE_JOIN = new PartitionProbe(
            List.of(Placement.UNPLACEABLE_SLOT, Placement.EVERYWHERE_SLOT), Footprint.readsEverything(), 1);

    public static final int KEYS_PER_SCAN_STEP = 8192;

    /** Reported as the size of a slot or key that holds an object that cannot be encoded. */
    public static final long UNMOVABLE = -1;

    /**
     * A partition's answer to a probe.
     *
     * @param moving whether a placement change is unfinished at the partition
     * @param involvesRetired whether the partition has unfinished work with a retired partition, or is itself retired and has any
     * @param bytes the encoded size of each slot or key that was measured, in ascending order of slots or keys
     * @param full whether the partition's store is full. A report in a snapshot of format 1 lacks it, and what follows.
     * @param keys how many keys the partition stores, if the probe names slots
     */
    public record Report(
            long epoch, boolean moving, boolean involvesRetired, List<Long> bytes, boolean full, long keys) {
        public static Report of(Outcome outcome) {
            Decoder in = new Decoder(outcome.body());
            return new Report(
                    in.number(),
                    in.flag(),
                    in.flag(),
                    in.list(Decoder::number),
                    in.hasMore() && in.flag(),
                    in.hasMore() ? in.number() : 0);
        }

        public Outcome outcome() {
            return Outcome.report(new Encoder()
                    .number(epoch)
                    .flag(moving)
                    .flag(involvesRetired)
                    .list(bytes, (size, out) -> out.number(size))
                    .flag(full)
                    .number(keys)
                    .done());
        }
    }

    /** A probe that measures a move's slots, or its keys if it has no slots. */
    public static PartitionProbe of(PlacementChange.Move move, int maxBytes) {
        return move.slots().isEmpty()
                ? new PartitionProbe(List.of(), Footprint.reads(move.keys().keySet()), maxBytes)
                : new PartitionProbe(List.copyOf(move.slots().keySet()), Footprint.readsEverything(), maxBytes);
    }

    public static PartitionProbe of(Envelope command) {
        Decoder in = new Decoder(command.payload());
        List<Integer> slots = in.list(from -> from.upTo(Placement.UNPLACEABLE_SLOT));
        if (!slots.isEmpty() && !command.footprint().coversEverything()) {
            throw new MalformedException("slots are measured only by a command that reads everything");
        }
        return new PartitionProbe(slots, command.footprint(), in.integer());
    }

    /**
     * A probe that has the partition scan its next {@link #KEYS_PER_SCAN_STEP} keys for those of the slots, so that it need
     * not pause to scan them all when the slots are measured.
     */
    public static PartitionProbe scanStep(Collection<Integer> slots) {
        return new PartitionProbe(List.copyOf(slots), Footprint.readsEverything(), 0);
    }

    public boolean measures() {
        return maxBytes > 0;
    }

    public Envelope envelope() {
        return new Envelope(
                SystemCommand.Placement.PROBE,
                footprint,
                new Encoder()
                        .list(slots, (slot, out) -> out.number(slot))
                        .number(maxBytes)
                        .done());
    }
}
