package dev.rookery.internal.netty;

import dev.rookery.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Lays out a cluster on this machine. */
public final class Loopback {
    private Loopback() {}

    /** Nodes on ports that the system had free a moment ago. */
    public static List<Node> nodes(int partitions, int replicas) {
        return nodes(0, partitions, replicas);
    }

    /** For the partitions from one, which may be {@link Node#ORACLE}, up to but without another. */
    public static List<Node> nodes(int from, int to, int replicas) {
        InetAddress host = InetAddress.getLoopbackAddress();
        // All stay bound until the end, so that no port comes twice.
        List<ServerSocket> held = new ArrayList<>();
        try {
            try {
                List<Node> nodes = new ArrayList<>();
                for (int i = 0; i < (to - from) * replicas; i++) {
                    nodes.add(new Node(
                            from + i / replicas,
                            i % replicas,
                            host.getHostAddress(),
                            hold(host, held),
                            hold(host, held)));
                }
                return nodes;
            } finally {
                for (ServerSocket socket : held) {
                    socket.close();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot find free ports on " + host.getHostAddress() + ".", e);
        }
    }

    private static int hold(InetAddress host, List<ServerSocket> held) throws IOException {
        ServerSocket socket = new ServerSocket(0, 1, host);
        held.add(socket);
        return socket.getLocalPort();
    }
}
