package dev.rookery.faults;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.testsupport.TcpProxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A {@link TcpProxy} on the way from each node to each port of each other node. Clients go directly. */
final class ProxiedLinks implements AutoCloseable {
    record Route(String from, String to, boolean engine) {
        boolean touches(String node) {
            return from.equals(node) || to.equals(node);
        }

        boolean crossesPartitions() {
            return NodeName.parse(from).partition() != NodeName.parse(to).partition();
        }
    }

    private final Map<Route, TcpProxy> proxies = new HashMap<>();
    private List<Node> targets = List.of();

    /** Before the nodes get their ports, so that no proxy takes one of those. */
    ProxiedLinks(List<String> names) {
        for (String from : names) {
            for (String to : names) {
                if (!from.equals(to)) {
                    proxies.put(new Route(from, to, false), new TcpProxy());
                    proxies.put(new Route(from, to, true), new TcpProxy());
                }
            }
        }
    }

    void leadTo(ClusterConfig config) {
        targets = config.nodes();
        proxies.forEach((route, proxy) -> {
            Node node = config.node(route.to());
            proxy.forwardTo(route.engine() ? node.enginePort() : node.port());
        });
    }

    /** Where one node finds another. One that has come later, or has moved, is reached directly. */
    Node seenFrom(String from, Node node) {
        TcpProxy port = proxies.get(new Route(from, node.name(), false));
        TcpProxy enginePort = proxies.get(new Route(from, node.name(), true));
        return port == null || !targets.contains(node)
                ? node
                : new Node(node.partition(), node.replica(), node.host(), port.port(), enginePort.port());
    }

    void spoil(Predicate<Route> which, Consumer<TcpProxy> how) {
        proxies.keySet().stream().filter(which).map(proxies::get).forEach(how);
    }

    void heal() {
        proxies.values().forEach(TcpProxy::heal);
    }

    @Override
    public void close() {
        proxies.values().forEach(TcpProxy::close);
    }
}
