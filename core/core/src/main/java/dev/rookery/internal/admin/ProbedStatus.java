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
        List<Integer> partitions,
        @Nullable String build,
        @Nullable String activeBuild,
        boolean standby,
        boolean repairing,
        long repairs)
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
                status.layout().stream().boxed().toList(),
                format(status.builds().own()),
                format(status.builds().active()),
                status.builds().isStandby(),
                status.builds().repairing(),
                status.builds().repairs());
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
                List.of(),
                null,
                null,
                false,
                false,
                0);
    }

    private static @Nullable String format(long build) {
        return build == 0 ? null : ReplicaStatus.BuildInfo.format(build);
    }
}
