package dev.rookery.internal.placement;

import dev.rookery.Execution;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where a command's keys are: the refusal of a misrouted command, or the answer to a client that only asks.
 *
 * @param coordinator the partition to send the command to
 * @param locations one for each key of the command's footprint
 */
public record WrongPartitionReply(long epoch, int coordinator, List<Location> locations) {
    /**
     * Reported as the slot of a key that has an override or is placed everywhere, so that its owner says nothing about
     * its slot.
     */
    public static final int NO_SLOT = -1;

    public record Location(int owner, int slot) {}

    public static WrongPartitionReply of(Footprint footprint, Placement placement, Execution execution) {
        List<Location> locations = IntStream.range(0, footprint.keyCount())
                .mapToObj(footprint::key)
                .map(key -> locationOf(key, placement))
                .toList();
        return new WrongPartitionReply(placement.epoch(), placement.coordinator(footprint, execution), locations);
    }

    /** The answer to a client that only asks where keys are. A key that the oracle cannot place is said to be here. */
    public static WrongPartitionReply locating(Footprint footprint, Placement placement, int self) {
        List<Location> locations = IntStream.range(0, footprint.keyCount())
                .mapToObj(footprint::key)
                .map(key -> placement.canPlace(key) ? locationOf(key, placement) : new Location(self, NO_SLOT))
                .toList();
        return new WrongPartitionReply(placement.epoch(), self, locations);
    }

    private static Location locationOf(String key, Placement placement) {
        return new Location(
                placement.owner(key),
                placement.isSole() || placement.isEverywhere(key) || placement.hasOverride(key)
                        ? NO_SLOT
                        : placement.slotOf(key));
    }

    public static WrongPartitionReply of(Outcome outcome) {
        Decoder in = new Decoder(outcome.body());
        return new WrongPartitionReply(
                in.number(),
                PlacementChange.readPartition(in),
                in.list(from -> new Location(
                        from.flag() ? RoutingTable.EVERYWHERE : PlacementChange.readPartition(from),
                        from.upTo(PartitioningOracle.SLOTS) + NO_SLOT)));
    }

    public Outcome outcome() {
        Encoder out = new Encoder().number(epoch).number(coordinator).list(locations, (location, to) -> {
            to.flag(location.owner() == RoutingTable.EVERYWHERE);
            if (location.owner() != RoutingTable.EVERYWHERE) {
                to.number(location.owner());
            }
            to.number((long) location.slot() - NO_SLOT);
        });
        return new Outcome(Outcome.Kind.MISROUTED, out.done().copy());
    }
}
