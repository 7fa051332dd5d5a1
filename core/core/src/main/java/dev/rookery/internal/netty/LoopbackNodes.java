package dev.rookery.internal.netty;

import dev.rookery.Node;
import dev.rookery.internal.consensus.FreePorts;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.IntStream;

/** Makes the nodes of a cluster on the loopback address. */
public final class LoopbackNodes {
    private LoopbackNodes() {}

    /** Nodes on ports that are {@linkplain FreePorts#reserve reserved} for them. */
    public static List<Node> nodes(int partitions, int replicas) {
        return nodes(0, partitions, replicas);
    }

    /** Nodes for the partitions from {@code from}, which may be {@link Node#ORACLE}, up to but excluding {@code to}. */
    public static List<Node> nodes(int from, int to, int replicas) {
        String host = InetAddress.getLoopbackAddress().getHostAddress();
        return IntStream.range(0, (to - from) * replicas)
                .mapToObj(i ->
                        new Node(from + i / replicas, i % replicas, host, FreePorts.reserve(), FreePorts.reserve()))
                .toList();
    }
}
