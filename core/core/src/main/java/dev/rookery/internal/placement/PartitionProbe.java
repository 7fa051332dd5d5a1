package dev.rookery.internal.placement;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.List;

/**
 * The location oracle's question to one partition before a step: whether it is well, and how much some of its slots or keys hold. It
 * goes through that partition's log, so the answer shows that the partition can order commands, and is not a deposed leader's.
 *
 * @param slots to weigh; if there are none, the keys of the footprint are weighed
 * @param maxBytes weighing stops once this is reached
 */
public record PartitionProbe(List<Integer> slots, Footprint footprint, int maxBytes) {

    /** Weighs nothing. */
    public static final PartitionProbe HEALTH = new PartitionProbe(List.of(), Footprint.of(), 0);

    /** Weighs the keys that are placed everywhere, as if they were one slot. */
    public static final PartitionProbe EVERYWHERE =
            new PartitionProbe(List.of(Placement.EVERYWHERE_SHELF), Footprint.readsEverything(), 1);

    /** In place of the size of what holds an object that cannot be encoded. */
    public static final long UNMOVABLE = -1;

    /**
     * The answer.
     *
     * @param moving whether a step is unfinished there
     * @param bound whether it has unfinished business with a retired partition, or is one and has any
     * @param bytes the encoded size of each slot or key, in ascending order, as far as they were weighed
     */
    public record Report(long epoch, boolean moving, boolean bound, List<Long> bytes) {
        public static Report of(Outcome outcome) {
            Decoder in = new Decoder(outcome.body());
            return new Report(in.number(), in.flag(), in.flag(), in.list(Decoder::number));
        }

        public Outcome outcome() {
            return Outcome.report(new Encoder()
                    .number(epoch)
                    .flag(moving)
                    .flag(bound)
                    .list(bytes, (size, out) -> out.number(size))
                    .done());
        }
    }

    /** For a move of slots, or one of keys. */
    public static PartitionProbe of(PlacementChange.Move move, int maxBytes) {
        return move.slots().isEmpty()
                ? new PartitionProbe(List.of(), Footprint.reads(move.keys().keySet()), maxBytes)
                : new PartitionProbe(List.copyOf(move.slots().keySet()), Footprint.readsEverything(), maxBytes);
    }

    public static PartitionProbe of(Envelope command) {
        Decoder in = new Decoder(command.payload());
        List<Integer> slots = in.list(from -> from.upTo(Placement.EVERYWHERE_SHELF));
        if (!slots.isEmpty() && !command.footprint().coversEverything()) {
            throw new MalformedException("slots are weighed only by a command that reads everything");
        }
        return new PartitionProbe(slots, command.footprint(), in.integer());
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
