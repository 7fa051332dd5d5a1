package dev.rookery.internal.placement;

import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One change of the placement. It is a command to all partitions, and a new epoch starts at its sequence number.
 */
public sealed interface PlacementChange {

    /** Why this change cannot be applied to the given placement, or null if it can. */
    @Nullable
    String refusal(Placement before);

    void write(Encoder out);

    /** The command that applies this change and starts the given epoch. */
    default Envelope envelope(long epoch) {
        Encoder out = new Encoder().number(epoch);
        write(out);
        return new Envelope(SystemCommand.Placement.CHANGE, Footprint.readsEverything(), out.done());
    }

    static long epochOf(Envelope command) {
        return new Decoder(command.payload()).number();
    }

    static PlacementChange of(Envelope command) {
        Decoder in = new Decoder(command.payload());
        in.number();
        int tag = in.integer();
        return switch (tag) {
            case 1 -> Move.read(in);
            case 2 -> new Join(readPartition(in), in.list(PlacementChange::readNode));
            case 3 -> new Retire(readPartition(in));
            case 4 -> new Open(ResizeOrder.read(in));
            case 5 -> new Close(readPartition(in));
            default -> throw new MalformedException("unknown placement change " + tag);
        };
    }

    /**
     * Moves slots and single keys to other partitions. A key with an override stays where it is when its slot moves.
     */
    record Move(SortedMap<Integer, Integer> slots, SortedMap<String, Integer> keys) implements PlacementChange {
        public static Move ofSlots(SortedMap<Integer, Integer> slots) {
            return new Move(slots, Collections.emptySortedMap());
        }

        public static Move ofKeys(SortedMap<String, Integer> keys) {
            return new Move(Collections.emptySortedMap(), keys);
        }

        public boolean isEmpty() {
            return slots.isEmpty() && keys.isEmpty();
        }

        @Override
        public @Nullable String refusal(Placement before) {
            PartitionSet layout = before.layout();
            boolean valid = !isEmpty()
                    && slots.entrySet().stream()
                            .allMatch(slot -> layout.has(slot.getValue())
                                    && before.partitionOfSlot(slot.getKey()) != slot.getValue())
                    && keys.entrySet().stream()
                            .allMatch(key -> layout.has(key.getValue())
                                    && before.mayOverride(key.getKey())
                                    && before.owner(key.getKey()) != key.getValue());
            if (!valid) {
                return "A placement change must move each of its slots and keys to another partition of the cluster.";
            }
            return before.after(this).overrideCount() > Placement.MAX_OVERRIDES
                    ? "The table of key overrides is full."
                    : null;
        }

        @Override
        public void write(Encoder out) {
            out.number(1)
                    .list(
                            slots.entrySet(),
                            (slot, to) -> to.number(slot.getKey()).number(slot.getValue()))
                    .list(keys.entrySet(), (key, to) -> to.text(key.getKey()).number(key.getValue()));
        }

        private static Move read(Decoder in) {
            Move move = new Move(new TreeMap<>(), new TreeMap<>());
            for (int left = in.count(); left > 0; left--) {
                move.slots.put(in.upTo(PartitioningOracle.SLOTS - 1), readPartition(in));
            }
            for (int left = in.count(); left > 0; left--) {
                move.keys.put(in.text(), readPartition(in));
            }
            return move;
        }
    }

    /** Makes a partition a member. It gets the keys that are placed everywhere, and no others yet. */
    record Join(int partition, List<Node> nodes) implements PlacementChange {
        @Override
        public @Nullable String refusal(Placement before) {
            if (nodes.isEmpty()
                    || nodes.size() > SizeLimits.MAX_REPLICAS
                    || nodes.stream().anyMatch(node -> node.partition() != partition)) {
                return "A partition joins with 1 to " + SizeLimits.MAX_REPLICAS + " nodes of its own.";
            }
            return before.layout().isNew(partition) ? null : "The cluster has, or had, a partition " + partition + ".";
        }

        @Override
        public void write(Encoder out) {
            out.number(2).number(partition).list(nodes, PlacementChange::writeNode);
        }
    }

    /** Ends the membership of a partition that has nothing left. */
    record Retire(int partition) implements PlacementChange {
        @Override
        public @Nullable String refusal(Placement before) {
            return before.layout().has(partition) && before.holdsNothing(partition)
                    ? null
                    : "Partition " + partition + " has keys, or is not part of the cluster.";
        }

        @Override
        public void write(Encoder out) {
            out.number(3).number(partition);
        }
    }

    /** Records an order. It replaces the partition's earlier order only if the partition has not joined. */
    record Open(ResizeOrder order) implements PlacementChange {
        @Override
        public @Nullable String refusal(Placement before) {
            int partition = order.partition();
            if (before.layout().isRetired(partition)) {
                return retiredRefusal(partition);
            } else if (before.layout().has(partition)
                    && before.orderFor(partition)
                            .filter(open -> open.adds() != order.adds())
                            .isPresent()) {
                return "Partition " + partition + " is being " + (order.adds() ? "removed" : "added")
                        + "; keep its nodes running until that is done.";
            }
            return !order.adds() && before.staying().equals(List.of(partition))
                    ? "Partition " + partition + " is the last that stays in the cluster, and cannot be removed."
                    : null;
        }

        @Override
        public void write(Encoder out) {
            order.write(out.number(4));
        }
    }

    /** Ends a partition's order. */
    record Close(int partition) implements PlacementChange {
        @Override
        public @Nullable String refusal(Placement before) {
            return before.orderFor(partition).isPresent() ? null : "Partition " + partition + " has no open order.";
        }

        @Override
        public void write(Encoder out) {
            out.number(5).number(partition);
        }
    }

    /** The reason for refusing to add a partition that has been retired. */
    static String retiredRefusal(int partition) {
        return "Partition " + partition + " has been retired, and a number is used once; choose another.";
    }

    static int readPartition(Decoder in) {
        return in.upTo(SizeLimits.MAX_PARTITIONS - 1);
    }

    static void writeNode(Node node, Encoder out) {
        AdminFrame.writeMember(AddressBook.member(node, 0), out.number(node.partition()));
    }

    static Node readNode(Decoder in) {
        return AddressBook.node(readPartition(in), AdminFrame.readMember(in));
    }
}
