package dev.rookery.internal.oracle;

import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.connection.LeaderConnection;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Frame;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The oracle's connections to the partitions' leaders. It receives their hints, and keeps a copy of the placement. */
final class PartitionMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionMonitor.class);

    private final ReplicaContext context;
    private final PartitionIdentity identity;
    private final Consumer<WorkloadReport.Hints> listener;
    private final Map<Integer, PartitionLink> links = new TreeMap<>();
    private Placement placement;

    PartitionMonitor(
            ReplicaContext context,
            PartitionIdentity identity,
            PartitioningOracle oracle,
            Consumer<WorkloadReport.Hints> listener) {
        this.context = context;
        this.identity = identity;
        this.listener = listener;
        this.placement = Placement.initial(oracle, context.config());
    }

    Placement placement() {
        return placement;
    }

    /** Adopts the placement, if its epoch is later than that of the current copy. */
    void learn(Placement next) {
        if (next.epoch() > placement.epoch()) {
            placement = next;
            context.book().introduce(next.addedNodes());
            context.book().learn(next.layout());
        }
    }

    /** Keeps a link to these partitions and to no others. */
    void watch(Set<Integer> partitions) {
        links.entrySet().removeIf(partitionLink -> {
            if (!partitions.contains(partitionLink.getKey())) {
                partitionLink.getValue().link.close();
            }
            return !partitions.contains(partitionLink.getKey());
        });
        partitions.forEach(partition -> links.computeIfAbsent(partition, PartitionLink::new));
    }

    private boolean isReporting(int partition) {
        PartitionLink partitionLink = links.get(partition);
        return partitionLink != null && partitionLink.link.isConnected() && partitionLink.epoch >= 0;
    }

    /**
     * Whether every member is connected and has reported, and no partition has a later epoch than this copy. A
     * partition with a later epoch is asked for its placement.
     */
    boolean isCurrent() {
        Optional<PartitionLink> ahead = links.values().stream()
                .filter(partitionLink -> partitionLink.link.isConnected() && partitionLink.epoch > placement.epoch())
                .findFirst();
        ahead.ifPresent(PartitionLink::fetch);
        return ahead.isEmpty() && placement.layout().stream().allMatch(this::isReporting);
    }

    private final class PartitionLink implements LeaderConnection.User {
        final int partition;
        final LeaderConnection link;
        long epoch = -1;
        private @Nullable Placement partial;
        private String lastRefusal = "";

        PartitionLink(int partition) {
            this.partition = partition;
            this.link = new LeaderConnection(context.loop(), context.book(), partition, 0, this);
        }

        void fetch() {
            if (partial == null) {
                partial = placement;
                link.send(WorkloadReport.ASK_PLACEMENT);
            }
        }

        @Override
        public Frame purpose() {
            return new Frame.Join(Node.ORACLE, SharedSettings.describe(context.config()), identity.publishedId());
        }

        @Override
        public void connected(Frame.Accepted accepted) {
            epoch = -1;
            partial = null;
        }

        @Override
        public void received(Frame frame) {
            WorkloadReport report = WorkloadReport.of(frame);
            if (report instanceof WorkloadReport.Hints hints) {
                epoch = hints.epoch();
                listener.accept(hints);
            } else if (report instanceof WorkloadReport.Page page && partial != null) {
                partial = partial.withPage(new Decoder(page.content()));
                if (page.last()) {
                    learn(partial);
                    partial = null;
                }
            }
        }

        @Override
        public void refused(String reason) {
            if (!reason.equals(lastRefusal)) {
                lastRefusal = reason;
                LOG.error(
                        "Partition {} refuses {}: {}", partition, context.self().name(), reason);
            }
        }
    }
}
