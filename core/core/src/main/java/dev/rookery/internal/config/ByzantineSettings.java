package dev.rookery.internal.config;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.PlacementKind;
import java.time.Duration;
import java.util.List;

/** Refuses, with an {@link IllegalArgumentException}, the settings and calls that Byzantine mode cannot protect. */
public final class ByzantineSettings {
    /** Well over the 10 s by which a leader can make the log's time jump. */
    private static final Duration MIN_SESSION_LIFETIME = Duration.ofSeconds(30);

    private ByzantineSettings() {}

    public static void check(ClusterConfig config) {
        require(
                config.engine().equals("bft-smart"),
                "the engine bft-smart, since " + config.engine() + " trusts its leader");
        require(
                config.placement() == PlacementKind.STATIC,
                "static placement, since the location oracle's leader acts alone");
        require(config.initialPartitions() == config.partitionBound(), "all its partitions from the first start on");
        require(config.ordering().roundsAhead() == 0, "the ordering timestamps, since it does not protect rounds");
        require(config.caching().mode() == Caching.Mode.OFF, "caching off, since it does not protect caches");
        require(
                config.execution() == Execution.EXCHANGE,
                "the execution exchange, since it does not protect borrowing");
        require(
                config.sessionLifetime().compareTo(MIN_SESSION_LIFETIME) >= 0,
                "a session-lifetime of " + MIN_SESSION_LIFETIME.toSeconds()
                        + "s or more, since a leader can move the time");
        require(config.tls().isPresent(), "TLS, whose certificates say who has signed what; set tls");
        for (int partition = 0; partition < config.partitionBound(); partition++) {
            List<Node> nodes = config.nodes(partition);
            require(
                    nodes.size() >= 4 && nodes.size() % 3 == 1,
                    "3f + 1 replicas in a partition: 4, 7, 10 or 13, not " + nodes.size());
            require(
                    nodes.get(nodes.size() - 1).replica() == nodes.size() - 1,
                    "a partition's replicas numbered from 0, without gaps");
        }
    }

    /** In Byzantine mode, refuses a call that would have to trust a single replica. */
    public static void refuse(ClusterConfig config, String what) {
        if (config.faults() == Faults.BYZANTINE) {
            throw new IllegalArgumentException("Byzantine mode does not protect " + what + ", and so refuses them.");
        }
    }

    private static void require(boolean condition, String what) {
        if (!condition) {
            throw new IllegalArgumentException("Byzantine mode needs " + what + ".");
        }
    }
}
