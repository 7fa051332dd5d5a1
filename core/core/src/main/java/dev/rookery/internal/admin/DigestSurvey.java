package dev.rookery.internal.admin;

import dev.rookery.ClusterConfig;
import dev.rookery.NodeStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Asks all nodes for their digests. An idle cluster still logs an entry now and then, such as a session's renewal, and
 * followers hear of its commit later than the leader. Digests at different positions cannot be compared, so the survey
 * then waits for the followers and asks once more.
 */
public final class DigestSurvey {
    private static final int POLLS = 20;

    private DigestSurvey() {}

    public static List<NodeStatus> ask(ClusterConfig config) {
        long pauseNanos = config.leaderTimeout().toNanos() / POLLS;
        return ask(withDigests -> StatusProbe.ask(config, withDigests), () -> LockSupport.parkNanos(pauseNanos));
    }

    /** @param probe asks all nodes, with or without digests */
    static List<NodeStatus> ask(Function<Boolean, List<NodeStatus>> probe, Runnable pause) {
        List<NodeStatus> first = probe.apply(true);
        if (isLevel(first) || !first.stream().allMatch(NodeStatus::ready)) {
            return first;
        }
        for (int poll = 0; poll < POLLS; poll++) {
            pause.run();
            List<NodeStatus> later = probe.apply(false);
            if (!highest(later).equals(highest(first))) {
                // The cluster is busy, so its positions would differ again.
                break;
            } else if (isLevel(later)) {
                return probe.apply(true);
            }
        }
        return first;
    }

    private static boolean isLevel(List<NodeStatus> nodes) {
        Map<Integer, Long> highest = highest(nodes);
        return nodes.stream().allMatch(node -> Objects.equals(highest.get(node.partition()), node.position()));
    }

    /** Each partition's highest position. */
    private static Map<Integer, Long> highest(List<NodeStatus> nodes) {
        return nodes.stream().collect(Collectors.toMap(NodeStatus::partition, NodeStatus::position, Math::max));
    }
}
