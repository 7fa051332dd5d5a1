package dev.rookery.internal.replica;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.SizeLimits;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.transport.EventLoop;

/** The parts of one copy of a partition that the rest is built on. A restore makes a new one.
 *
 * @param instance names this copy; see {@link ServingHistory}
 */
public record Site(
        ClusterConfig config,
        Node self,
        Environment environment,
        CommandExecutor executor,
        CurrentPlacement currentPlacement,
        AddressBook book,
        ObjectStore store,
        SessionTable sessions,
        Dispatcher dispatcher,
        long instance,
        PartitionIdentity founding,
        ServingHistory serving,
        AbortTable aborts) {
    /** For the loop. */
    public Placement placement() {
        return currentPlacement.placement();
    }

    public EventLoop loop() {
        return environment.loop();
    }

    public SizeLimits limits() {
        return new SizeLimits(config.maxCommandBytes());
    }

    /** Whether the cluster has several partitions, or may come to. */
    public boolean isPartitioned() {
        return config.initialPartitions() > 1 || placement().isDynamic();
    }

    /** The id that callers hold this partition to. The location oracle has none, since it can start again empty. */
    public long publishedFounding() {
        return self.partition() == Node.ORACLE ? PartitionIdentity.NONE : founding.id();
    }
}
