package dev.rookery.internal.placement;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.PartitionSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where keys live in one epoch. The service's oracle maps a key to a slot, and this class maps slots to partitions,
 * initially round-robin. It also lists the key overrides: single keys that live on another partition than their slot.
 * Immutable, so a task can keep the placement under which it got its sequence number.
 */
public final class Placement extends RoutingTable {
    public static final int MAX_OVERRIDES = 262_144;

    /** A longer key stays with its slot. */
    public static final int MAX_OVERRIDE_KEY_CHARS = 256;

    /** In the store's index, the keys that every partition holds count as one more slot. */
    public static final int EVERYWHERE_SLOT = PartitioningOracle.SLOTS;

    /** So do the keys that the oracle cannot place, which only a {@linkplain #isSole sole} partition stores. */
    public static final int UNPLACEABLE_SLOT = EVERYWHERE_SLOT + 1;

    private static final int PAGE_BYTES = 128 << 10;

    /** The kinds of page. The first release wrote overrides without their slots. */
    private static final int HEAD_PAGE = 0;

    private static final int FIRST_RELEASE_OVERRIDES_PAGE = 1;
    private static final int OVERRIDES_PAGE = 2;

    private final PartitioningOracle oracle;

    private final long epoch;
    private final PartitionSet layout;
    private final short[] slotPartitions;
    private final KeyOverrides overrides;
    private final List<Node> addedNodes;

    private final List<ResizeOrder> orders;
    private final boolean sole;

    private Placement(
            PartitioningOracle oracle,
            long epoch,
            PartitionSet layout,
            short[] slotPartitions,
            KeyOverrides overrides,
            List<Node> addedNodes,
            List<ResizeOrder> orders,
            boolean sole) {
        this.oracle = oracle;
        this.epoch = epoch;
        this.layout = layout;
        this.slotPartitions = slotPartitions;
        this.overrides = overrides;
        this.addedNodes = addedNodes;
        this.orders = orders;
        this.sole = sole;
    }

    /** The placement of epoch 0. */
    public static Placement initial(PartitioningOracle oracle, ClusterConfig config) {
        short[] slotPartitions = new short[PartitioningOracle.SLOTS];
        for (int slot = 0; slot < slotPartitions.length; slot++) {
            slotPartitions[slot] = (short) (slot % config.initialPartitions());
        }
        return new Placement(
                oracle,
                0,
                PartitionSet.initial(config.initialPartitions()),
                slotPartitions,
                KeyOverrides.NONE,
                List.of(),
                List.of(),
                config.initialPartitions() == 1);
    }

    /** The reason for refusing a command when the service's oracle has thrown for one of its keys. */
    public static String failure(RuntimeException thrown) {
        return "The service's oracle cannot place a key of the command: " + thrown;
    }

    /**
     * Whether the cluster has never had any partition but its first. Commands are not routed then, and the
     * store may hold keys that the oracle does not know.
     */
    public boolean isSole() {
        return sole;
    }

    /**
     * Whether commands are logged with their slots, and refused if the oracle cannot place a key. In a sole partition that
     * begins with an order, so that no such key is written between the probe for them and the join.
     */
    public boolean checksSlots() {
        return !sole || !orders.isEmpty();
    }

    /** The open orders to add and remove partitions, oldest first. Each partition has at most one. */
    public List<ResizeOrder> orders() {
        return orders;
    }

    public Optional<ResizeOrder> orderFor(int partition) {
        return orders.stream().filter(order -> order.partition() == partition).findFirst();
    }

    /** The members that no order removes. There is always one. */
    public List<Integer> staying() {
        return layout.stream()
                .filter(member -> orderFor(member).map(ResizeOrder::adds).orElse(true))
                .boxed()
                .toList();
    }

    public long epoch() {
        return epoch;
    }

    @Override
    public PartitionSet layout() {
        return layout;
    }

    /**
     * The initial nodes of the partitions that were added after the cluster's first start, since older settings lack
     * them.
     */
    public List<Node> addedNodes() {
        return addedNodes;
    }

    @Override
    public int owner(String key) {
        return isEverywhere(key) ? EVERYWHERE : responsiblePartition(key);
    }

    @Override
    public int responsiblePartition(String key) {
        if (sole) {
            return 0;
        }
        int slot = slotOf(key);
        Integer elsewhere = overrides.size() == 0 ? null : overrides.in(slot).get(key);
        return elsewhere == null ? slotPartitions[slot] : elsewhere;
    }

    /**
     * The one partition that saves the key in a backup. The slot of a key that is placed everywhere plays no part,
     * since during a release the partitions' oracles may disagree on it.
     */
    public int backupPartition(String key) {
        return sole || isEverywhere(key) ? layout.first() : responsiblePartition(key);
    }

    public boolean holds(int partition, String key) {
        int owner = sole ? 0 : owner(key);
        return owner == EVERYWHERE ? layout.has(partition) : owner == partition;
    }

    public boolean isEverywhere(String key) {
        return oracle.isEverywhere(key);
    }

    /** A key that is placed everywhere can be stored without a slot. If the oracle gives it none, it has the first. */
    public int slotOf(String key) {
        try {
            return Math.floorMod(oracle.slot(key), PartitioningOracle.SLOTS);
        } catch (RuntimeException noSlot) {
            if (isEverywhere(key)) {
                return 0;
            }
            throw noSlot;
        }
    }

    /** The slot under which the store's index lists the key. It throws no exception. */
    public int indexSlotOf(String key) {
        KeySlot own = keySlot(key);
        return own.isEverywhere() ? EVERYWHERE_SLOT : own.slot() == KeySlot.NO_SLOT ? UNPLACEABLE_SLOT : own.slot();
    }

    /** What the oracle says about the key. It throws no exception. */
    public KeySlot keySlot(String key) {
        return KeySlot.of(oracle, key);
    }

    /**
     * Whether the oracle knows the key. The other methods throw for a key that it does not know, so ask this first
     * about a key that another build may have supplied, and that is neither stored here nor in a logged footprint.
     */
    public boolean canPlace(String key) {
        KeySlot own = keySlot(key);
        return own.isEverywhere() || own.slot() != KeySlot.NO_SLOT;
    }

    /** Throws what the oracle throws, unless it {@linkplain #canPlace can place} the key. */
    public void requirePlaceable(String key) {
        if (!isEverywhere(key)) {
            oracle.slot(key);
        }
    }

    /** Whether the oracle puts the key in the same place as another oracle, which has said {@code other}. */
    public boolean agrees(String key, KeySlot other) {
        return locationOf(keySlot(key)) == locationOf(other);
    }

    /** Until the first placement change, two slots of one partition are the same place. */
    private int locationOf(KeySlot key) {
        return epoch > 0 || key.isEverywhere() || key.slot() == KeySlot.NO_SLOT
                ? key.place()
                : slotPartitions[key.slot()];
    }

    /** This placement, with these slots in place of what the oracle says about their keys. */
    public Placement withSlots(Map<String, KeySlot> slots) {
        PartitioningOracle corrected = new PartitioningOracle() {
            @Override
            public int slot(String key) {
                KeySlot given = slots.get(key);
                if (given != null && given.slot() == KeySlot.NO_SLOT) {
                    throw new IllegalArgumentException("The leader's oracle threw an exception.");
                }
                return given == null ? oracle.slot(key) : given.slot();
            }

            @Override
            public boolean isEverywhere(String key) {
                KeySlot given = slots.get(key);
                return given == null ? oracle.isEverywhere(key) : given.isEverywhere();
            }
        };
        return new Placement(corrected, epoch, layout, slotPartitions, overrides, addedNodes, orders, sole);
    }

    /** The partition of a slot. */
    public int partitionOfSlot(int slot) {
        return slotPartitions[slot];
    }

    public boolean hasOverride(String key) {
        return overrides.in(slotOf(key)).containsKey(key);
    }

    public boolean mayOverride(String key) {
        return key.length() <= MAX_OVERRIDE_KEY_CHARS && !isEverywhere(key);
    }

    public int overrideCount() {
        return overrides.size();
    }

    /** A slot's key overrides, each with its partition. */
    public Map<String, Integer> overrides(int slot) {
        return overrides.in(slot);
    }

    public Stream<Map.Entry<String, Integer>> overrides() {
        return slotsWithOverrides().boxed().flatMap(slot -> overrides.in(slot).entrySet().stream());
    }

    /** The slots that have key overrides, in ascending order. */
    public IntStream slotsWithOverrides() {
        return overrides.slots();
    }

    /** Whether the partition has neither a slot nor a key override. */
    public boolean holdsNothing(int partition) {
        return IntStream.range(0, slotPartitions.length).noneMatch(slot -> slotPartitions[slot] == partition)
                && overrides().noneMatch(override -> override.getValue() == partition);
    }

    /** The next epoch's placement, for a change that has no {@linkplain PlacementChange#refusal refusal}. */
    public Placement after(PlacementChange change) {
        if (change instanceof PlacementChange.Join join) {
            List<Node> nodes =
                    Stream.concat(addedNodes.stream(), join.nodes().stream()).toList();
            return new Placement(
                    oracle, epoch + 1, layout.with(join.partition()), slotPartitions, overrides, nodes, orders, false);
        }
        if (change instanceof PlacementChange.Retire retire) {
            List<Node> nodes = addedNodes.stream()
                    .filter(node -> node.partition() != retire.partition())
                    .toList();
            return new Placement(
                    oracle,
                    epoch + 1,
                    layout.without(retire.partition()),
                    slotPartitions,
                    overrides,
                    nodes,
                    orders,
                    sole);
        }
        if (change instanceof PlacementChange.Open open) {
            return withOrders(Stream.concat(ordersWithout(open.order().partition()), Stream.of(open.order())));
        }
        if (change instanceof PlacementChange.Close close) {
            return withOrders(ordersWithout(close.partition()));
        }
        PlacementChange.Move move = (PlacementChange.Move) change;
        short[] nextSlotPartitions = move.slots().isEmpty() ? slotPartitions : slotPartitions.clone();
        Map<Integer, Map<String, Integer>> changes = bySlot(move.keys());
        move.slots().forEach((slot, partition) -> {
            nextSlotPartitions[slot] = partition.shortValue();
            changes.putIfAbsent(slot, Map.of());
        });
        return new Placement(
                oracle,
                epoch + 1,
                layout,
                nextSlotPartitions,
                overrides.with(changes, slot -> nextSlotPartitions[slot]),
                addedNodes,
                orders,
                sole);
    }

    private Stream<ResizeOrder> ordersWithout(int partition) {
        return orders.stream().filter(order -> order.partition() != partition);
    }

    private Placement withOrders(Stream<ResizeOrder> next) {
        return new Placement(oracle, epoch + 1, layout, slotPartitions, overrides, addedNodes, next.toList(), sole);
    }

    /** Encodes the placement in pages that each fit in a message. */
    public List<ByteSlice> pages() {
        Encoder head = new Encoder().number(HEAD_PAGE).number(epoch).list(addedNodes, PlacementChange::writeNode);
        layout.write(head);
        for (short home : slotPartitions) {
            head.number(home);
        }
        head.flag(sole).list(orders, ResizeOrder::write);
        List<Encoder> pages = new ArrayList<>(List.of(head));
        slotsWithOverrides()
                .forEach(slot -> overrides.in(slot).forEach((key, partition) -> {
                    if (pages.size() == 1 || pages.get(pages.size() - 1).size() >= PAGE_BYTES) {
                        pages.add(new Encoder().number(OVERRIDES_PAGE));
                    }
                    pages.get(pages.size() - 1).text(key).number(partition).number(slot);
                }));
        return pages.stream().map(Encoder::done).toList();
    }

    /**
     * Returns this placement with the next of another placement's {@link #pages} applied. The first page replaces all
     * of it.
     */
    public Placement withPage(Decoder in) {
        int kind = in.upTo(OVERRIDES_PAGE);
        if (kind != HEAD_PAGE) {
            KeyOverrides more = overrides.with(readOverrides(in, kind), this::partitionOfSlot);
            return new Placement(oracle, epoch, layout, slotPartitions, more, addedNodes, orders, sole);
        }
        long nextEpoch = in.number();
        List<Node> nodes = in.list(PlacementChange::readNode);
        PartitionSet nextLayout = PartitionSet.read(in);
        short[] nextSlotPartitions = new short[slotPartitions.length];
        for (int slot = 0; slot < nextSlotPartitions.length; slot++) {
            nextSlotPartitions[slot] = (short) PlacementChange.readPartition(in);
        }
        // The first release's page ends here. A replica that loads it must agree with one that replays the whole log.
        boolean nextSole = in.hasMore() ? in.flag() : nextLayout.equals(PartitionSet.initial(1));
        List<ResizeOrder> nextOrders = in.hasMore() ? in.list(SizeLimits.MAX_PARTITIONS, ResizeOrder::read) : List.of();
        return new Placement(
                oracle, nextEpoch, nextLayout, nextSlotPartitions, KeyOverrides.NONE, nodes, nextOrders, nextSole);
    }

    /**
     * Groups a page's overrides by slot. An overridden key need not be stored here, so the oracle need not know it; the
     * key then keeps the slot that the page gives.
     */
    private Map<Integer, Map<String, Integer>> readOverrides(Decoder in, int kind) {
        Map<Integer, Map<String, Integer>> bySlot = new HashMap<>();
        while (in.hasMore()) {
            String key = in.text();
            int partition = PlacementChange.readPartition(in);
            int given = kind == FIRST_RELEASE_OVERRIDES_PAGE
                    ? MalformedException.ifUnplaceable(() -> slotOf(key))
                    : in.upTo(PartitioningOracle.SLOTS - 1);
            int own = keySlot(key).slot();
            bySlot.computeIfAbsent(own == KeySlot.NO_SLOT ? given : own, slot -> new LinkedHashMap<>())
                    .put(key, partition);
        }
        return bySlot;
    }

    private Map<Integer, Map<String, Integer>> bySlot(Map<String, Integer> keys) {
        Map<Integer, Map<String, Integer>> bySlot = new HashMap<>();
        keys.forEach((key, partition) -> bySlot.computeIfAbsent(slotOf(key), slot -> new LinkedHashMap<>())
                .put(key, partition));
        return bySlot;
    }
}
