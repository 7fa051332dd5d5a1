package dev.rookery.internal.simulator;

import dev.rookery.Node;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.transport.Link;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Asks replicas for their digests, as {@code rookery status} does, and compares the digests of the same log position.
 */
final class DigestChecker {
    private record Point(int partition, long position) {}

    private record Answer(Node node, String digest) {}

    private final SimulationContext context;
    private final SimulatedProcess process;
    private final Map<Point, Answer> first = new HashMap<>();

    private final Set<Node> answered = new HashSet<>();

    DigestChecker(SimulationContext context) {
        this.context = context;
        this.process = context.newClientHost();
    }

    /**
     * Asks every replica of a partition. Answers from replicas that have since crashed, or may rightly differ, are ignored.
     */
    void ask(SimulatedLog log) {
        log.members.forEach(member -> ask(member.node, () -> log.members.contains(member) && !member.mayDiffer()));
    }

    private void ask(Node node, BooleanSupplier counts) {
        Connection.call(
                process, context.scenario().config(), node, new AdminFrame.AskStatus(true), new Link.Listener() {
                    @Override
                    public void received(Frame frame) {
                        if (frame instanceof ReplicaStatus status
                                && !status.digest().isEmpty()
                                && counts.getAsBoolean()) {
                            compare(new Point(node.partition(), status.position()), new Answer(node, status.digest()));
                            answered.add(node);
                        }
                    }
                });
    }

    /** Asks all these replicas. The result says whether each has answered with a digest since. */
    BooleanSupplier askAll(List<Node> nodes) {
        answered.clear();
        nodes.forEach(node -> ask(node, () -> true));
        return () -> answered.containsAll(nodes);
    }

    private void compare(Point point, Answer answer) {
        Answer other = first.putIfAbsent(point, answer);
        if (other != null && !other.digest().equals(answer.digest())) {
            throw new Violation(other.node().name() + " and " + answer.node().name()
                    + " have different digests at position " + point.position() + ".");
        }
    }
}
