package dev.rookery.internal.placement;

import dev.rookery.Node;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import java.util.List;

/**
 * An operator's order to add a partition, or to drain and retire it. While it is open it is part of the
 * {@link Placement}, so whichever replica coordinates placement changes goes on with it.
 */
public record ResizeOrder(int partition, boolean adds, List<Node> nodes) {
    public static ResizeOrder read(Decoder in) {
        ResizeOrder order = new ResizeOrder(
                PlacementChange.readPartition(in),
                in.flag(),
                in.list(SizeLimits.MAX_REPLICAS, PlacementChange::readNode));
        if (order.nodes.isEmpty() || order.nodes.stream().anyMatch(node -> node.partition() != order.partition)) {
            throw new MalformedException("an order has no nodes, or those of another partition");
        }
        return order;
    }

    public void write(Encoder out) {
        out.number(partition).flag(adds).list(nodes, PlacementChange::writeNode);
    }
}
