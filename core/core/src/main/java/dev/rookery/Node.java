package dev.rookery;

import dev.rookery.internal.config.NodeName;

/**
 * One replica of one partition, and where it listens. It binds no other address than {@code host}.
 *
 * @param partition from 0, or {@link #ORACLE}
 * @param port the port for clients, other partitions and snapshots
 * @param enginePort the port for consensus traffic within the partition
 */
public record Node(int partition, int replica, String host, int port, int enginePort) {
    /** Stands in for the partition number in the replicas of the location oracle. */
    public static final int ORACLE = -1;

    public Node {
        if (partition < ORACLE || replica < 0) {
            throw new IllegalArgumentException("Partitions and replicas are numbered from 0.");
        }
        if (host.isBlank()) {
            throw new IllegalArgumentException("A node needs a host, such as 127.0.0.1.");
        }
        for (int number : new int[] {port, enginePort}) {
            if (number < 1 || number > 65_535) {
                throw new IllegalArgumentException("A port must be between 1 and 65535, not " + number + ".");
            }
        }
    }

    /** Such as {@code p0r1}, or {@code o1} in the location oracle. */
    public String name() {
        return new NodeName(partition, replica).toString();
    }
}
