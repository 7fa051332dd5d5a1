package dev.rookery.internal.admin;

import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.Rates;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link StatusProbe} found. Its components are also the fields of a node in {@code rookery status --json}. */
public record ProbedStatus(
        String name,
        int partition,
        boolean up,
        boolean leader,
        boolean ready,
        long position,
        @Nullable String digest,
        @Nullable String problem,
        long epoch,
        long keys,
        Rates rates,
        List<Integer> partitions)
        implements NodeStatus {
    static ProbedStatus of(Node node, ReplicaStatus status) {
        return new ProbedStatus(
                node.name(),
                node.partition(),
                true,
                status.leader(),
                status.ready(),
                status.position(),
                status.digest().isEmpty() ? null : MessageText.line(status.digest()),
                status.problem().isEmpty() ? null : MessageText.line(status.problem()),
                status.epoch(),
                status.keys(),
                status.rates(),
                status.layout().stream().boxed().toList());
    }

    static ProbedStatus down(Node node, String cause) {
        return new ProbedStatus(
                node.name(),
                node.partition(),
                false,
                false,
                false,
                0,
                null,
                cause,
                0,
                0,
                new Rates(0, 0, 0),
                List.of());
    }
}
